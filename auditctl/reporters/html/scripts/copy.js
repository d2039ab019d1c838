// The buttons that copy a command, a reply or a link.

const SAID_FOR_MS = 2000;

export function enableCopying() {
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button.copy");
    if (button) copy(button);
  });
}

async function copy(button) {
  const source = button.previousElementSibling;
  try {
    // biome-ignore lint/performance/useDomNodeTextContent: a reply must keep the line breaks that its reader sees.
    await navigator.clipboard.writeText(button.dataset.text ?? source.innerText.trim());
    say(button, "Copied");
  } catch {
    // A browser keeps the clipboard from a page that came over plain HTTP, so the reader is given the text to copy.
    if (button.dataset.text) {
      prompt("Copy this link:", button.dataset.text);
    } else {
      getSelection().selectAllChildren(source);
      say(button, "Selected; copy it with the keyboard");
    }
  }
}

function say(button, words) {
  const said = document.getElementById("said");
  button.dataset.label ??= button.textContent;
  button.textContent = words;
  said.textContent = words;
  setTimeout(() => {
    button.textContent = button.dataset.label;
    said.textContent = "";
  }, SAID_FOR_MS);
}
