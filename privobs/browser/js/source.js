// The document as it stands, less its embedded pictures and fonts, and cut to a length. Where all its text lies in
// shadow roots, these are written out too.
(length) => {
  const lean = (html) => html.replace(/(data:(?:image|font|video|audio|application\/(?:x-)?font)[\w\/+.;=-]{0,80}base64,)[\w+\/=]{100}[\w+\/=]*/g, "$1").slice(0, length);
  const root = document.documentElement;
  if (!root || document.body?.innerText.trim()) return lean(root?.outerHTML ?? "");
  const within = (node) => [...node.querySelectorAll("*")].flatMap(({ shadowRoot }) => (shadowRoot ? [shadowRoot, ...within(shadowRoot)] : []));
  return lean(`${root.cloneNode().outerHTML.replace(/<\/\w+>$/, "")}${root.getHTML({ shadowRoots: within(root) })}`);
};
