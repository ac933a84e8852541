// The three functions that engine.py calls. This runs after the engine's own files.

var won = false, lost = false;

playSound = pushSoundToHistory = nothing;
stripHTMLTags = text => text;

// The environment chooses the next level, so a win is only noted.
DoWin = () => {
  won = true;
  againing = false;
};

// The environment never restarts a level itself, so a restart comes from a rule and is a loss.
const restartLevel = DoRestart;
DoRestart = force => {
  lost = true;
  restartLevel(force);
};

// Compile a game. Gives its errors, or the fields of game.py's `Game`.
function loadGame(text) {
  unitTesting = true;
  lazyFunctionGeneration = false;
  try {
    compile(['restart'], text + '\n');
  } catch (error) {
    // After some mistakes the compiler stumbles on, and then throws. The mistakes say more.
    if (!errorCount) throw error;
  }
  if (errorCount) return {errors: errorStrings};
  const objects = Object.entries(state.objects).sort(([, a], [, b]) => a.id - b.id);
  return {
    background: state.bgcolor,
    takes_action: !('noaction' in state.metadata),
    levels: state.levels.flatMap((level, entry) =>
      level.message === undefined ? [{entry, rows: level.height, columns: level.width}] : []),
    objects: objects.map(([name, object]) => ({
      name: state.original_case_names[name] ?? name,
      bit: object.id,
      layer: object.layer,
      sprite: object.spritematrix.map(row => row.map(n => object.colors[n] ?? 'transparent')),
    })),
  };
}

// Begin an entry of the game's levels and messages. Gives a `Turn`.
function startLevel(entry, seed) {
  won = lost = false;
  resetParserErrorState();
  loadLevelFromState(state, entry, seed);
  return settle();
}

// Press up (0), left, down, right or the action key (4). Gives a `Turn`.
function pressKey(key) {
  lost = false;
  resetParserErrorState();
  processInput(key);
  return settle();
}

// Run the ticks that rules ask for with `again`.
function settle() {
  for (let tick = 0; againing && !won && tick < MOST_TICKS; tick++) processInput(-1);
  const unsettled = againing && !won;
  againing = false;
  backups = [];
  return {won, lost, unsettled, errors: errorStrings, words: Array.from(level.objects)};
}
