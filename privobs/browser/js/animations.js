// Runs before a document's own scripts. Each frame of an animation costs styling and painting, so short ones end at
// once, and long and endless ones move on in steps. All fire their events, and end no later than they would.
() => {
  const [LONG_MILLISECONDS, STEP_MILLISECONDS, MOST_CUTS] = [2000, 500, 3];
  // Not the clock's: this is no work of the page's to wait for.
  const [later, now] = [setTimeout, performance.now.bind(performance)];
  const [steppedAt, cuts] = [new Map(), new WeakMap()];
  let [isStepping, isNoting] = [false, false];

  const timeLeft = ({ effect, currentTime }) => effect?.getComputedTiming().endTime - currentTime;
  const keepStepping = () => (isStepping ||= steppedAt.size > 0 && Boolean(later(step, STEP_MILLISECONDS)));
  const step = () => {
    // All are read before any is changed, or each would have the page styled anew.
    const states = [...steppedAt].map(([animation, at]) => [animation, animation.playState, timeLeft(animation), now() - at]);
    for (const [animation, state, left, passed] of states) {
      steppedAt.set(animation, now());
      if (state === "idle" || animation.playbackRate) {
        steppedAt.delete(animation);
        animation.playbackRate ||= 1;
      } else if (state === "running" && left - passed < STEP_MILLISECONDS) {
        animation.playbackRate = 1;
        animation.finish();
      } else if (state === "running") animation.currentTime += passed;
    }
    isStepping = false;
    keepStepping();
  };
  const note = () => {
    isNoting = false;
    const ended = new Set();
    const runs = (each) => each.timeline === document.timeline && each.playbackRate === 1 && each.playState === "running";
    for (const [animation, left] of document.getAnimations().filter(runs).map((each) => [each, timeLeft(each)])) {
      const [{ target }, isShort] = [animation.effect, left <= LONG_MILLISECONDS];
      if (!isShort) {
        animation.playbackRate = 0;
        steppedAt.set(animation, now());
      } else if ((cuts.get(target) ?? 0) < MOST_CUTS) {
        // An element that starts anew at each end would otherwise race.
        ended.add(target);
        animation.finish();
      }
    }
    for (const target of ended) cuts.set(target, (cuts.get(target) ?? 0) + 1);
    keepStepping();
  };
  for (const type of ["animationstart", "transitionrun"]) addEventListener(type, () => (isNoting ||= Boolean(later(note))), true);
};
