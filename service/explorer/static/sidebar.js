// A sidebar starts shut on a narrow screen, and otherwise shows the entry that the address names.

for (const side of document.querySelectorAll(".side")) {
  side.open = !matchMedia("(max-width: 860px)").matches;
  const current = side.querySelector("[aria-current]");
  const below = current?.getBoundingClientRect().bottom - side.getBoundingClientRect().top;
  if (location.search && below > side.clientHeight - 150) side.scrollTop = below - side.clientHeight / 2;
}
