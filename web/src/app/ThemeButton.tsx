import { useLayoutEffect, useState, useSyncExternalStore } from "react";
import { IconButton } from "../ui/controls";
import { words } from "../words";

const STORAGE_KEY = "daybook.theme";
const systemDark = window.matchMedia("(prefers-color-scheme: dark)");

function subscribe(notify: () => void): () => void {
  systemDark.addEventListener("change", notify);
  return () => systemDark.removeEventListener("change", notify);
}

/** The theme follows the system until the user picks one. */
export function ThemeButton() {
  const isSystemDark = useSyncExternalStore(subscribe, () => systemDark.matches);
  const [picked, setPicked] = useState(() => localStorage.getItem(STORAGE_KEY));
  const isDark = picked ? picked === "dark" : isSystemDark;
  useLayoutEffect(() => {
    if (picked) document.documentElement.dataset.theme = picked;
  }, [picked]);

  function toggle() {
    const theme = isDark ? "light" : "dark";
    localStorage.setItem(STORAGE_KEY, theme);
    setPicked(theme);
  }
  return <IconButton icon="theme" label={isDark ? words.app.toLight : words.app.toDark} onClick={toggle} />;
}
