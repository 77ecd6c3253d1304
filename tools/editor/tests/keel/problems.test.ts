import { expect, test } from 'vitest';
import { addWire } from '../../src/edit/wires';
import { readContents } from '../../src/file/read';
import { readGraph } from '../../src/graph/graph';
import { errorsIn, findProblems } from '../../src/graph/problems';
import { printLine } from '../../src/json/print';
import { NO_CATALOG } from '../../src/types/catalog';
import { player } from '../browser/programs';
import { endNamed, fileOf, graphOf, graphText, required } from '../unit/support';
import { Disk, catalog, gameOf, problemsIn, verdictsOn } from './games';

const disk = new Disk();

const node = ($id: string, kind: string, fields = {}) => ({
  $id,
  $class: `flow.${kind}`,
  ...fields,
});
const chest = (fields: object) => ({ $id: 'chest', $class: 'Chest', ...fields });
const wire = (signal: string, to: string, slot: string, rest = {}) => ({
  $wires: [{ signal, to, slot, ...rest }],
});
const using = (source: string, fields = {}) => node('use', 'subgraph', { source, ...fields });
const alone = (...nodes: Parameters<typeof graphText>[0]) => ({ 'main.json': graphText(nodes) });
const withSchema = (fields: object, declared: object, rest = {}) => ({
  'main.json': graphText([chest(fields)], [], {
    schema: { classes: { Chest: declared }, ...rest },
  }),
});

/** Files that each use the next, `width` times. */
function chain(length: number, width: number): Record<string, string> {
  const key = (index: number) => (index === 0 ? 'main.json' : `${index}.json`);
  const uses = (index: number) =>
    Array.from({ length: index < length ? width : 0 }, (_, each) =>
      node(`u${each}`, 'subgraph', { source: key(index + 1) }),
    );
  return Object.fromEntries(
    Array.from({ length: length + 1 }, (_, index) => [key(index), graphText(uses(index))]),
  );
}

/** What the editor says first, or null for no problem; and the files. */
const CASES: [string | null, Record<string, string>][] = [
  ['s: steps must be from 1 to 8, and not 9', alone(node('s', 'sequence', { steps: 9 }))],
  [
    's.step_3 → s.next: step_3 is wired, but steps is 2',
    alone(node('s', 'sequence', wire('step_3', 's', 'next'))),
  ],
  [
    'w.out → w.in_3: in_3 is wired, but inputs is 2',
    alone(node('w', 'wait_all', wire('out', 'w', 'in_3'))),
  ],
  [
    'c: the period must be a microsecond or more, and not 0',
    alone(node('c', 'clock', { period: 0 })),
  ],
  [
    'd: a time must be zero or more seconds, and not -1',
    alone(node('d', 'delay', { seconds: -1 })),
  ],
  [null, alone(node('d', 'delay', { seconds: 'Infinity' }))],
  ['s: function must not be empty', alone(node('s', 'script'))],
  ['s: the host has no script "pol"', alone(node('s', 'script', { function: 'pol' }))],
  [
    'c.tick → c.set_period: argument 1: the period must be a microsecond or more, and not 0',
    alone(node('c', 'clock', wire('tick', 'c', 'set_period', { with: [0] }))),
  ],
  [
    'c: test: "less | equal" is not a value of comparison, whose names cannot be joined',
    alone(node('c', 'compare', { test: 'less | equal' })),
  ],
  [null, alone(chest({ traps: 'darts | gas', metal: 'bronze', latches: 2, creaks: true }))],
  [null, alone({ $id: 'box', $class: 'Box', ...wire('opened', 'box', 'unlatch') })],
  ['chest: loot.item must not be empty', alone(chest({ loot: [{ item: '' }] }))],
  ['chest: keys: "a" is there twice', alone(chest({ keys: ['a', 'a'] }))],
  [null, withSchema({ locks: 2, place: [1] }, { locks: 'f64', place: { list: 'i8' } })],
  ['chest: locks: 300 does not fit in u8', withSchema({ locks: 300 }, { locks: 'i16' })],
  [
    'chest: loot: the file holds string where the program wants Loot',
    withSchema({ loot: [] }, { loot: { list: 'string' } }),
  ],
  [null, withSchema({}, { gone: 'bool' })],
  [
    'chest: loot: the file holds bool where the program wants list<Loot>',
    withSchema({}, { loot: 'bool' }),
  ],
  [
    'chest: loot: Loot has no field gone',
    withSchema({ loot: [] }, { loot: { list: 'S' } }, { structs: { S: { gone: 'bool' } } }),
  ],
  [null, withSchema({ loot: [{}] }, { loot: { list: 'S' } }, { structs: { S: { gone: 'bool' } } })],
  [
    'The schema mentions "Base", and does not say what that is',
    withSchema({}, { $bases: ['Base'] }),
  ],
  [null, alone(node('v', 'variable', { value: { Loot: { chance: 5 } } }))],
  ['chest: Chest has no field gone', withSchema({ gone: true }, { gone: 'bool' })],
  [
    'chest: metal: "tin" is not a value of Metal',
    withSchema({ metal: 'tin' }, { metal: 'E' }, { enums: { E: { gold: 0, tin: 1 } } }),
  ],
  [null, withSchema({ metal: 127 }, { metal: 'E' }, { enums: { E: { gold: 2 } } })],
  [
    'chest: metal: 256 is not a value of Metal',
    withSchema({ metal: 256 }, { metal: 'E' }, { enums: { E: { gold: 2 } } }),
  ],
  [
    'chest: metal: 2 has no name in Metal, whose enumerators have changed',
    withSchema({ metal: 2 }, { metal: 'E' }, { enums: { E: { gold: 0 } } }),
  ],
  ['use: "../a.json" is not a key: it leads out of its folder', alone(using('../a.json'))],
  [null, { ...alone(using('.\\parts//a.json')), 'parts/a.json': graphText([]) }],
  [
    'use/use: a subgraph contains itself, through this node',
    { ...alone(using('a.json')), 'a.json': graphText([using('main.json')]) },
  ],
  [
    'use: the subgraph has no parameter speed',
    { ...alone(using('a.json', { parameters: { speed: 1 } })), 'a.json': graphText([]) },
  ],
  [null, chain(64, 1)],
  [`${'u0/'.repeat(64)}u0: subgraphs nest more than 64 deep`, chain(65, 1)],
  ['With its subgraphs the graph has more than 4000000 nodes', chain(22, 2)],
];

test('each problem is named, and keel refuses just those graphs', () => {
  const games = CASES.map(([, texts]) => gameOf(texts));
  expect(games.map((game) => problemsIn(game)[0]?.text ?? null)).toEqual(
    CASES.map(([said]) => said),
  );
  const verdicts = verdictsOn(games.map((game) => disk.save(game)));
  expect(
    CASES.filter(([said], index) => (said === null) !== (verdicts[index] === 'starts')),
  ).toEqual([]);
});

test('a problem inside subgraphs has the way there, and marks the node that leads to it', () => {
  const inner = [
    node('inner', 'graph', { nodes: { wait: 'w' } }),
    node('w', 'delay', { seconds: -1 }),
  ];
  const game = gameOf({
    ...alone(using('a.json')),
    'a.json': graphText([node('fuse', 'subgraph', { instance: 'inner' })], inner),
  });
  const problems = problemsIn(game);
  expect(problems).toMatchObject([{ severity: 'error', nodeId: 'w' }]);
  expect(problems[0]?.text).toMatch(/^use\/fuse\/wait: /);
  expect(problems[0]?.trail.map(({ graphId }) => graphId)).toEqual(['graph', 'graph', 'inner']);
  expect(errorsIn(graphOf(required(game.get('main.json'))), problems)).toMatchObject([
    { nodeId: 'use' },
  ]);
});

test('a source that is not open is not checked, and a value outside a range is only a warning', () => {
  const hero = { $id: 'hero', $class: 'Character', speed: 99 };
  expect(problemsIn(gameOf(alone(hero, using('./a.json'))))).toMatchObject([
    {
      severity: 'unchecked',
      text: 'use: a.json is not open, so it is not checked',
      source: 'a.json',
    },
    { severity: 'warning', text: 'hero: speed should be from 0.1 to 20, and not 99' },
  ]);
});

test('a saved game resumes despite a broken rule, but not without its script', () => {
  const saved = (only: ReturnType<typeof node>) => {
    const graph = { $id: 'graph', $class: 'flow.graph', nodes: { n: 'n' }, run: { time: 0 } };
    return gameOf({ 'main.json': JSON.stringify({ root: 'graph', objects: [graph, only] }) });
  };
  const games = [
    saved(node('n', 'delay', { seconds: -1 })),
    saved(node('n', 'script', { function: 'absent' })),
  ];
  expect(games.map(problemsIn)).toMatchObject([[{ severity: 'warning' }], [{ severity: 'error' }]]);
  const verdicts = verdictsOn(games.map((game) => disk.save(game)));
  expect(verdicts.map((each) => each === 'starts')).toEqual([true, false]);
});

test.each([
  ['its host', /"host"/, ['s: the catalog does not say whether', 'm: a Move may make checks']],
  [
    'its rules, as in keel 0.2.0',
    /"(host|attributes|labels|values)"/g,
    ['This catalog is from an older'],
  ],
  [
    'a way to make the checks of a class',
    /(?<="own_checks": )\[\]/,
    ['m: a Move makes checks of its own'],
  ],
])('a catalog without %s says what is not checked', (_, dropped, starts) => {
  const text = player('catalog').replace(dropped, (key) =>
    key === '[]' ? '["Move"]' : `"_${key.slice(1)}`,
  );
  const contents = readContents(text, NO_CATALOG);
  const nodes = [
    node('s', 'script', { function: 'has_player_data' }),
    { $id: 'm', $class: 'Move' },
    chest({ traps: 'darts | gas' }),
  ];
  const file = fileOf(
    graphText(nodes),
    required(contents.kind === 'catalog' ? contents.catalog : undefined),
  );
  expect(
    findProblems(file, () => undefined).map(({ severity, text: said }) => `${severity} ${said}`),
  ).toEqual(starts.map((start): unknown => expect.stringMatching(`^unchecked ${start}`)));
});

test("a new wire's constants are valid, unless the slot needs a text that only a person can give", () => {
  const file = fileOf(graphText([node('c', 'clock'), chest({ locks: 3 })]), catalog);
  const graph = readGraph(file, file.rootId, () => undefined);
  const wired = [...graph.nodes.values()].flatMap((each) =>
    each.inputs.map((port) =>
      addWire(graph, endNamed(graph, 'outputs', 'c.tick'), { node: each, port }),
    ),
  );
  const games = wired.map((each) => gameOf({ 'main.json': each.file }));
  expect(games.flatMap(problemsIn).map(({ text }) => text)).toEqual([
    'c.tick → chest.fill: argument 1: the constant must not be empty',
  ]);
  const verdicts = verdictsOn(games.map((game) => disk.save(game)));
  expect(verdicts.filter((each) => each !== 'starts')).toHaveLength(1);
  const period = wired.find(({ wire: made }) => made?.slot === 'set_period')?.wire;
  expect(printLine(required(period?.json.get('with')))).toBe('[1.0]');
});
