export const account = {
  signOut: "Sign out",
  changePassword: "Change password",
  current: "Current password",
  new: "New password",
  repeat: "New password again",
  differ: "The two new passwords differ",
  rule: "At least 8 characters. Your other browsers will be signed out.",
  changed: "Your password is changed.",
  cancel: "Cancel",
};
