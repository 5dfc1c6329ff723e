// Clicks numbered toggles, also those in folded sections, and returns the numbers of those that it clicked. One that
// has changed meanwhile, as under a master switch, is left alone.
async (numbers) => {
  const elements = numbers.map((number) => window[Symbol.for("privobs.survey")].elements[number]);
  const stateOf = (element) => element.checked ?? element.ariaChecked ?? element.className;
  const before = elements.map(stateOf);
  const clicked = [];
  for (let index = 0; index < elements.length; index++) {
    const element = elements[index];
    if (!element.isConnected || stateOf(element) !== before[index]) continue;
    element.click();
    clicked.push(numbers[index]);
    await new Promise((resolve) => setTimeout(resolve));
  }
  return clicked;
};
