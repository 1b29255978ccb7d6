import htmx from "htmx.org";

const app = document.getElementById("app");
app.innerHTML = `<div hx-get="${at("fragment")}" hx-swap="outerHTML">New note</div>`;
htmx.process(app);
