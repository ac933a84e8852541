// What the engine expects of a browser and of its editor. This runs before the engine's own files.

var nothing = () => null;
var window = globalThis, canvas = null, lastDownTarget = null, input = {};
var console = {log: nothing, warn: nothing, error: nothing};
var performance = {now: () => 0};
var localStorage = {getItem: nothing, setItem: nothing, removeItem: nothing};
var document = {
  URL: '',
  getElementById: nothing,
  createElement: () => ({style: {}, getContext: nothing}),
  body: {classList: {contains: nothing}, addEventListener: nothing, removeEventListener: nothing},
};

for (const name of [
  'addToDebugTimeline', 'canvasResize', 'consoleCacheDump', 'consoleError', 'consolePrint',
  'consolePrintFromRule', 'console_print_raw', 'forceRegenImages', 'jumpToLine', 'killAudioButton',
  'playSound', 'printLevel', 'redraw', 'regenSpriteImages', 'showAudioButton',
]) {
  globalThis[name] = nothing;
}

function UnitTestingThrow(error) {
  throw error;
}
