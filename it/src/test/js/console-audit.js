// Runs in the console's page after axe-core, and gives what is wrong with it as a list of texts.
const shown = [...document.querySelectorAll('a, button, input, select, textarea, th, td, dd, h1, h2')]
  .filter((node) => node.checkVisibility() && !node.closest('.unseen'));
const isOutOfView = (node) => {
  const { left, right } = node.getBoundingClientRect();
  const frame = (node.closest('dialog, .scroller') ?? document.documentElement).getBoundingClientRect();
  return left < Math.max(0, frame.left) - 1 || right > Math.min(innerWidth, frame.right) + 1;
};
const faults = shown.filter(isOutOfView).map((node) => `out of view: ${node.outerHTML.slice(0, 120)}`);
if (document.documentElement.scrollWidth > innerWidth) faults.push('the page scrolls sideways');

return axe.run({ resultTypes: ['violations'] }).then(({ violations }) =>
  [...faults, ...violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 120)} ${node.failureSummary}`))]);
