import "./ui/theme.css";
import "./ui/controls.css";

import { notifyManager, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";

// An answer is drawn in the task that brings it, not after a timer.
notifyManager.setScheduler(queueMicrotask);

const client = new QueryClient({
  defaultOptions: {
    // The server may be on this machine, so the browser's being offline says nothing about it.
    queries: { retry: false, networkMode: "always", gcTime: 60_000, structuralSharing: false },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

const root = document.getElementById("root");
if (root)
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={client}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
