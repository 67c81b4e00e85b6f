/* global document, localStorage, location */
const form = document.forms[0];
const { next, name, password } = form.elements;

next.value ||= location.pathname + location.search;
// A browser carries the fragment through the redirect that follows, and never sends it.
form.addEventListener("submit", () => {
  form.action = form.action.split("#")[0] + location.hash;
});
(name.value ? password : name).focus();
document.documentElement.dataset.theme = localStorage.getItem("daybook.theme") ?? "";
