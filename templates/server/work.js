/* Shows the place in the student's work that the desk asks for. */
{
  const panes = [...document.querySelectorAll(".pane")];
  for (const button of document.querySelectorAll("[data-enlarge]")) {
    button.onclick = () => {
      const pane = button.closest(".pane");
      panes.forEach((other) => other.classList.toggle("large", other === pane && !pane.matches(".large")));
    };
  }
  const paragraphs = new Map([...document.querySelectorAll("[data-paragraph]")].map((found) => [found.dataset.paragraph, found]));
  document.addEventListener("show-place", ({ detail }) => {
    const paragraph = paragraphs.get(`${detail.file}#${detail.paragraph}`);
    paragraphs.forEach((other) => other.classList.toggle("quoted", other === paragraph));
    if (paragraph) paragraph.closest("details").open = true;
    paragraph?.scrollIntoView({ block: "center" });
  });
}
