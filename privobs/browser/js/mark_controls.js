// Marks what the document's source does not show: the short texts that act as links only through a listener, and the
// buttons of menus that are built only as they open. Those are given a label by which to press them.
() => {
  // Under the veil each element would be styled on its own.
  const sheet = window[Symbol.for("privobs.veil")]?.sheet ?? {};
  const wasLifted = sheet.disabled;
  sheet.disabled = true;
  const texts = document.querySelectorAll(":is(span,div,li,p,small,u,td,label):not(a *,button *,:has(:not(svg,svg *,i,img)))");
  const controls = [...texts].filter((node) => {
    const length = node.textContent.trim().length;
    return length > 2 && length < 60 && (node.onclick || getComputedStyle(node).cursor === "pointer");
  });

  const OPENERS = "[aria-haspopup=menu],[aria-haspopup=true],[aria-label*=menu i],[class*=burger i],:is(header,nav,footer) [aria-expanded]";
  const toggles = document.querySelectorAll(`:is(button,[role=button]):not([role=combobox],[aria-expanded=true]):is(${OPENERS})`);
  const isOfFramework = (node) => node.onclick || Reflect.ownKeys(node).length;
  const menuOf = (node) => document.getElementById(node.getAttribute("aria-controls")) ?? node.nextElementSibling;
  const menus = [...toggles].filter((node) => isOfFramework(node) && node.checkVisibility() && !menuOf(node)?.querySelector("a[href]"));
  sheet.disabled = wasLifted;

  for (const node of controls) node.setAttribute("data-privobs-control", "");
  menus.forEach((node, number) => node.setAttribute("data-privobs-menu", `menu ${number + 1}`));
};
