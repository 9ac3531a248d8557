import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createHashRouter, RouterProvider } from "react-router-dom";
import { App } from "./App.tsx";
import { signInFromLink } from "./auth/session.ts";

await signInFromLink();
// A link that is opened in a tab which already shows the console loads no page by itself.
window.addEventListener("hashchange", ({ newURL }) => {
  if (!new URL(newURL).hash.startsWith("#token=")) return;
  window.history.replaceState(null, "", newURL);
  window.location.reload();
});
// react-admin's own router navigates in a transition. Its sign-out then interrupts that and signs
// out again, thousands of times, before the sign-in form shows.
const router = createHashRouter([{ path: "*", element: <App /> }]);
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <RouterProvider router={router} useTransitions={false} />
  </StrictMode>,
);
