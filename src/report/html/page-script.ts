/// <reference lib="dom" />
/// <reference lib="dom.iterable" />

/** Runs in the browser, as its own source text, so it may use nothing from outside itself. It only ever writes text. */
export function pageScript(): void {
  const all = <E extends Element>(selector: string, within: ParentNode = document): E[] => [
    ...within.querySelectorAll<E>(selector),
  ];
  document.body.classList.add("with-script");

  const [name] = all<HTMLInputElement>(".filters input");
  const [status] = all<HTMLSelectElement>(".filters select");
  const filter = (): void => {
    const rows = all<HTMLTableRowElement>("#grid tbody tr");
    for (const row of rows) {
      const hasName = row.cells[0]?.textContent?.toLowerCase().includes(name?.value.toLowerCase() ?? "");
      const statuses = all<HTMLElement>("td", row).map((cell) => cell.dataset.status);
      // A scenario passes only if it does on every engine.
      const hasStatus =
        status?.value === "pass" ? statuses.every((one) => one === "pass") : statuses.includes(status?.value);
      row.hidden = !hasName || (status?.value !== "" && !hasStatus);
    }
    for (const shown of all(".filters output"))
      shown.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  for (const control of [name, status]) control?.addEventListener("input", filter);
  // After Back, the browser fills the filters in again, and tells nobody.
  addEventListener("pageshow", () => setTimeout(() => (name?.value || status?.value) && filter()));

  const reveal = (id: string): void => {
    const target = document.getElementById(id);
    if (target instanceof HTMLDetailsElement) target.open = true;
    if (target?.hidden && name && status) {
      name.value = status.value = "";
      filter();
    }
    target?.scrollIntoView({ block: target instanceof HTMLTableRowElement ? "center" : "start" });
  };
  addEventListener("hashchange", () => reveal(location.hash.slice(1)));
  reveal(location.hash.slice(1));
  for (const link of all<HTMLAnchorElement>("a")) link.addEventListener("click", () => reveal(link.hash.slice(1)));

  for (const button of all<HTMLButtonElement>(".next button")) {
    const command = button.previousElementSibling as Element;
    button.addEventListener("click", async () => {
      // Where the browser denies the clipboard, the command is at least selected.
      getSelection()?.selectAllChildren(command);
      try {
        await navigator.clipboard.writeText(command.textContent ?? "");
        button.textContent = "Copied";
      } catch {
        button.textContent = "Selected: copy it by key";
      }
    });
  }

  for (const image of all<HTMLImageElement>(".frames img")) {
    const enlarge = (): unknown => image.closest(".frames")?.classList.toggle("large");
    image.addEventListener("click", enlarge);
    image.addEventListener("keydown", ({ key }) => key === "Enter" && enlarge());
  }

  for (const drift of all(".drift")) {
    const slider = all<HTMLInputElement>("input", drift)[0] as HTMLInputElement;
    const rows = all<HTMLTableRowElement>("tbody tr", drift);
    let index = 0;
    const nearest = (x: number): number => {
      const gaps = rows.map((row) => Math.abs(Number(row.dataset.x) - x));
      return gaps.indexOf(Math.min(...gaps));
    };
    const show = (wanted: number): void => {
      index = Math.max(0, Math.min(rows.length - 1, wanted));
      const row = rows[index] as HTMLTableRowElement;
      slider.value = row.dataset.x ?? "";
      const [label, tick, expected, actual, differing] = [...row.cells].map((cell) => cell.textContent);
      for (const shown of all("output", drift))
        shown.textContent = `${label}, tick ${tick}: expected ${expected}, actual ${actual}; fields that differ: ${differing}`;
      for (const cursor of all(".cursor", drift)) cursor.setAttribute("d", `M${row.dataset.x} 0v100`);
    };
    slider.addEventListener("input", () => show(nearest(slider.valueAsNumber)));
    slider.addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (!by) return;
      event.preventDefault();
      show(index + by);
    });
    for (const plot of all<SVGElement>("svg", drift)) {
      plot.addEventListener("pointermove", ({ clientX }) => {
        const { left, width } = plot.getBoundingClientRect();
        show(nearest((100 * (clientX - left)) / width));
      });
    }
    show(nearest(slider.valueAsNumber));
  }
}
