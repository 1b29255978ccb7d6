import { useState } from "react";
import { createRoot } from "react-dom/client";

function App() {
  const [open, setOpen] = useState(false);
  const [title, setTitle] = useState("");
  if (!open) return <div onClick={() => setOpen(true)}>New note</div>;
  return (
    <div>
      <input placeholder="Title" value={title} onChange={(event) => setTitle(event.target.value)} />
      <button disabled={!title} onClick={() => create("react", title)}>Create</button>
    </div>
  );
}

createRoot(document.getElementById("app")).render(<App />);
