import { removeNames } from '../edit/nodes';
import { GRAPH, NODE, SUBGRAPH } from '../file/classes';
import type { KeelFile } from '../file/keel-file';
import { bytesIn, normalKey } from '../file/keys';
import { runOf } from '../file/run';
import { print } from '../json/print';
import { asString, type Json } from '../json/tree';
import type { Fault } from './fault';
import { isRetiredClass } from './load-faults';
import { nameFault } from './names';
import { SIDES } from './ports';
import { RuleChecker } from './rule-faults';
import { instanceOf, type FindSource } from './subgraph';
import { interfaceFaults, type GraphRef } from './subgraph-faults';

// Goes through a graph and its subgraphs as `start` does: flow/validator.hpp.

/** One graph on the way from the outermost to another. */
export interface Step extends GraphRef {
  /** The subgraph node that it is entered by. The outermost has an empty name. */
  nodeName: string;
  nodeId?: string;
}

/** Where a node, or a subgraph's pin, is drawn. */
export interface Home {
  trail: readonly Step[];
  nodeId: string;
  name: string;
  /** Of a pin. */
  port?: string;
}

/** What has been found in one file. Each is checked once, by the first path that leads to it. */
export interface Visit {
  trail: readonly Step[];
  /** By the ids of nodes and pins. */
  homes: Map<string, Home>;
  faults: Fault[];
  rules: RuleChecker;
  /** The instances that a subgraph has claimed. */
  instances: Set<string>;
  /** Of each graph that has been checked. */
  sizes: Map<string, Size>;
}

/** How large a graph will be once each subgraph has its copy: flow/graph_size.hpp. */
interface Size {
  nodes: number;
  depth: number;
  pathBytes: number;
  /** The length of the sources' texts. keel counts their binary form, which the editor lacks. */
  textBytes: number;
}

const NO_SIZE: Size = { nodes: 0, depth: 0, pathBytes: 0, textBytes: 0 };

/** A guess at how much larger the binary form may be, as it also has the fields left out. */
const MOST_GROWTH = 4;

const textLengths = new WeakMap<KeelFile, number>();

export class Validator {
  readonly visits = new Map<KeelFile, Visit>();
  readonly #isResuming: boolean;

  constructor(
    outermost: KeelFile,
    readonly findSource: FindSource,
  ) {
    this.#isResuming = runOf(outermost, outermost.rootId) !== undefined;
    const top = { file: outermost, graphId: outermost.rootId, nodeName: '' };
    const size = this.#graph([top], top);
    const visit = this.#visit([top], outermost);
    visit.faults.push(...sizeFaults(outermost, size));
    for (const fault of eventFaults(outermost, visit)) visit.faults.push(fault);
  }

  #visit(trail: readonly Step[], file: KeelFile): Visit {
    let visit = this.visits.get(file);
    if (!visit) {
      const rules = new RuleChecker(file, this.#isResuming && trail.length === 1);
      visit = {
        trail,
        homes: new Map(),
        faults: [],
        rules,
        instances: new Set(),
        sizes: new Map(),
      };
      this.visits.set(file, visit);
    }
    return visit;
  }

  /** The last step of the trail is the graph to check. */
  #graph(trail: readonly Step[], { file, graphId }: GraphRef): Size {
    const visit = this.#visit(trail, file);
    const known = visit.sizes.get(graphId);
    if (known) return known;
    const size = { ...NO_SIZE };
    for (const { key: name, value } of file.nameMap(graphId, 'nodes').entries) {
      const id = this.#claim(visit, { file, graphId }, trail, name, value);
      const inside = id === undefined ? NO_SIZE : this.#node(visit, file, id, trail, name);
      size.nodes += 1 + inside.nodes;
      size.depth = Math.max(size.depth, inside.depth);
      size.pathBytes += (1 + inside.nodes) * (bytesIn(name) + 1) + inside.pathBytes;
      size.textBytes += inside.textBytes;
    }
    visit.sizes.set(graphId, size);
    return size;
  }

  /** Gives the id, unless the name stands for no object, or for one that has been seen before. */
  #claim(visit: Visit, graph: GraphRef, trail: readonly Step[], name: string, id: Json) {
    const earlier = typeof id === 'string' ? visit.homes.get(id) : undefined;
    if (typeof id === 'string' && !earlier) {
      visit.homes.set(id, { trail, nodeId: id, name });
      return id;
    }
    // A load refuses a value that is neither an id nor null.
    if (!earlier && id !== null) return undefined;
    visit.faults.push({
      objectId: graph.graphId,
      text: earlier ? `${name} and ${earlier.name} are the same object` : `${name} names no object`,
      remove: (now) => removeNames(now, graph.graphId, [name]),
    });
    return undefined;
  }

  #node(visit: Visit, file: KeelFile, id: string, trail: readonly Step[], name: string): Size {
    const report = (fault: Fault) => visit.faults.push({ objectId: id, ...fault });
    const most = file.catalog.limits?.nameBytes ?? Infinity;
    const badName = bytesIn(name) > most ? `a name cannot be over ${most} bytes` : nameFault(name);
    if (badName !== undefined) report({ text: badName });
    if (file.is(id, GRAPH)) report({ text: `a graph cannot be a node; use a ${SUBGRAPH}` });
    if (isRetiredClass(file, id)) report({ text: `the class ${file.classOf(id)} is retired` });
    visit.rules.faultsOf(id).forEach(report);
    if (!file.is(id, SUBGRAPH)) return NO_SIZE;

    for (const { key: port, value: pin } of SIDES.flatMap(
      (side) => file.nameMap(id, side).entries,
    )) {
      if (typeof pin !== 'string') continue;
      if (visit.homes.has(pin)) report({ text: `the pin ${port} is also a node, or another pin` });
      else visit.homes.set(pin, { trail, nodeId: id, name, port });
    }
    const inner = this.#contents(file, id, report);
    if (!inner) return NO_SIZE;
    const isInline = instanceOf(file, id) !== undefined;
    const cause = this.#nestingFault(trail, inner, isInline ? visit.instances : undefined);
    if (cause !== undefined) {
      report({ text: cause });
      return NO_SIZE;
    }
    for (const fault of interfaceFaults(file, id, inner, isInline && this.#isResuming))
      report(isInline && visit.rules.isResuming ? { ...fault, severity: 'warning' } : fault);
    const step = { ...inner, nodeName: name, nodeId: id };
    const size = this.#graph([...trail, step], step);
    const textBytes = size.textBytes + (isInline ? 0 : textLengthOf(inner.file));
    return { ...size, depth: size.depth + 1, textBytes };
  }

  /** The graph that a subgraph node runs: its instance if it has one, or else its source. */
  #contents(file: KeelFile, id: string, report: (fault: Fault) => void): GraphRef | undefined {
    const instance = instanceOf(file, id);
    if (instance !== undefined) return { file, graphId: instance };
    // A faulty instance is a fault of the load, and a prefab is reported as unchecked.
    if (asString(file.valueOf(id, 'instance')) !== undefined || file.isFromPrefab(id)) return;
    const given = asString(file.valueOf(id, 'source')) ?? '';
    const normal = given === '' ? { fault: 'the subgraph has no source' } : normalKey(given);
    if ('fault' in normal) {
      report({ text: normal.fault });
      return undefined;
    }
    const source = this.findSource(normal.key);
    if (source) return { file: source, graphId: source.rootId };
    const text = `${normal.key} is not open, so it is not checked`;
    report({ severity: 'unchecked', text, source: normal.key });
    return undefined;
  }

  #nestingFault(trail: readonly Step[], { file, graphId }: GraphRef, claimed?: Set<string>) {
    if (trail.some((step) => step.file === file && step.graphId === graphId)) {
      return 'a subgraph contains itself, through this node';
    }
    const most = file.catalog.limits?.depth ?? FALLBACK_DEPTH;
    if (trail.length + (this.visits.get(file)?.sizes.get(graphId)?.depth ?? 0) > most) {
      return `subgraphs nest more than ${most} deep`;
    }
    if (runOf(file, graphId))
      return 'its graph was saved while it ran; use one that has not started';
    if (claimed?.has(graphId)) return 'its instance belongs to another subgraph';
    claimed?.add(graphId);
    return undefined;
  }
}

/** For a catalog without limits. It keeps the walk from filling the stack. */
const FALLBACK_DEPTH = 64;

function textLengthOf(file: KeelFile): number {
  const length = textLengths.get(file) ?? print(file.source).length;
  textLengths.set(file, length);
  return length;
}

function sizeFaults({ catalog: { limits } }: KeelFile, size: Size): Fault[] {
  if (!limits) return [];
  const data = `With its subgraphs the graph has more than ${limits.bytes} bytes of data`;
  if (size.nodes > limits.nodes) {
    return [{ text: `With its subgraphs the graph has more than ${limits.nodes} nodes` }];
  }
  if (size.pathBytes > limits.bytes) return [{ text: data }];
  return size.pathBytes + MOST_GROWTH * size.textBytes > limits.bytes
    ? [{ severity: 'unchecked', text: data.replace(' has ', ' may have ') }]
    : [];
}

/** The saved events that their nodes cannot take. That of a removed node is dropped. */
function* eventFaults(file: KeelFile, { homes, instances }: Visit): Generator<Fault> {
  for (const { kind, node, slot } of runOf(file, file.rootId)?.events ?? []) {
    const info = node === undefined ? undefined : file.infoOf(node);
    if (node === undefined || !info || !(homes.has(node) || instances.has(node))) continue;
    const hasSlot = [...info.slots, ...info.signals].some(({ name }) => name === slot);
    if (kind === 'timer' && !file.is(node, NODE)) {
      yield { objectId: node, text: `a saved timer is for a ${info.name}, which keeps no time` };
    } else if (kind === 'call' && !hasSlot) {
      yield { objectId: node, text: `a saved call is for ${slot}, which ${info.name} lacks` };
    }
  }
}
