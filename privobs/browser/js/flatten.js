// Copies what open shadow roots hold into their hosts, since a document's source leaves it out.
() => {
  const flatten = (root) => {
    for (const host of root.querySelectorAll("*")) {
      if (host.shadowRoot) {
        flatten(host.shadowRoot);
        host.insertAdjacentHTML("afterbegin", host.shadowRoot.innerHTML);
      }
    }
  };
  flatten(document);
};
