import { NODE } from '../file/classes';
import { readConstant, targetOf } from '../file/constants';
import type { KeelFile } from '../file/keel-file';
import { scopeOf } from '../file/scope';
import type { Wire } from '../file/wires';
import { elements } from '../json/tree';
import { loadFaults } from '../types/check';
import type { Typed } from '../types/containers';
import { ruleFault, type RuleScope, type Rules } from '../types/rules';
import { isCertain } from '../types/value-fault';
import type { Fault, Severity } from './fault';
import { countBefore } from './ports';
import { signalOf } from './wire-faults';

// Where a node breaks the rules that the catalog gives its class: flow/rule_checker.hpp.

const NO_HOST = 'export the catalog with catalog_to_json(host)';

/** Checks the nodes of one file. */
export class RuleChecker {
  readonly #from: Map<string, Wire[]>;
  readonly #to: Map<string, Wire[]>;

  /** A broken rule is a warning if `isResuming`: a saved game resumes despite it. */
  constructor(
    readonly file: KeelFile,
    readonly isResuming: boolean,
  ) {
    this.#from = Map.groupBy(file.wires, ({ from }) => from);
    this.#to = Map.groupBy(file.wires, ({ to }) => to);
  }

  faultsOf(id: string): Fault[] {
    if (this.file.isFromPrefab(id)) return [];
    const faults = [...this.#fields(id), ...this.#wires(id), ...this.#ownChecks(id)];
    return faults.map((fault) => ({ objectId: id, ...fault }));
  }

  get #severity(): Severity {
    return this.isResuming ? 'warning' : 'error';
  }

  *#fields(id: string): Generator<Fault> {
    for (const { name, type, rules, range, default: usual } of this.file.fieldsOf(id)) {
      const isGiven = this.file.objects.get(id)?.get(this.file.keyOf(id, name)) !== undefined;
      const value = isGiven ? this.file.valueOf(id, name) : usual;
      if (value === undefined) continue;
      const faults = this.#value({ value, type }, rules ?? {}, name, this.#severity, usual, true);
      yield* faults;
      if (!range || !isGiven || faults.length > 0) continue;
      const reason = `${name} should be from ${range[0]} to ${range[1]}`;
      const bounds = { lowest: range[0], highest: range[1], reason };
      yield* this.#value({ value, type }, { bounds }, name, 'warning');
    }
  }

  *#wires(id: string): Generator<Fault> {
    const { file } = this;
    const pastCount = (wire: Wire, port: string): Fault[] => {
      const limit = countBefore(file, id, port);
      return limit
        ? [
            {
              wire,
              severity: this.#severity,
              text: `${port} is wired, but ${limit.field} is ${limit.count}`,
            },
          ]
        : [];
    };
    for (const wire of this.#from.get(id) ?? []) {
      const signal = signalOf(file, wire);
      if (signal && this.#isLoaded(wire)) yield* pastCount(wire, signal.name);
    }
    for (const wire of this.#to.get(id) ?? []) {
      const { member, isFar } = targetOf(file, wire);
      if (!member || isFar || !this.#isLoaded(wire)) continue;
      if (file.infoOf(id)?.slots.includes(member)) yield* pastCount(wire, member.name);
      for (const [place, constant] of elements(wire.json.get('with')).entries()) {
        const wanted = member.parameters[place];
        if (constant === null || !wanted) continue;
        const held = readConstant(file, constant, wanted.type);
        for (const fault of this.#value(held, wanted.rules ?? {}, 'the constant', this.#severity)) {
          yield { ...fault, wire, text: `argument ${place + 1}: ${fault.text}` };
        }
      }
    }
  }

  /** A load drops a wire that has a retired port at either end. */
  #isLoaded(wire: Wire): boolean {
    return (
      signalOf(this.file, wire) !== undefined && targetOf(this.file, wire).member !== undefined
    );
  }

  *#ownChecks(id: string): Generator<Fault> {
    if (this.isResuming) return;
    const { host, limits } = this.file.catalog;
    const className = this.file.classOf(id);
    if (host?.ownChecks.has(className)) {
      yield { severity: 'unchecked', text: `a ${className} makes checks of its own, in C++` };
    }
    // keel's own nodes make none.
    if (!host && limits && this.file.is(id, NODE) && !className.startsWith('flow.')) {
      yield {
        severity: 'unchecked',
        text: `a ${className} may make checks of its own; ${NO_HOST}`,
      };
    }
  }

  /** A field's missing script is always an error. */
  #value(
    given: Typed,
    rules: Rules,
    name: string,
    severity: Severity,
    usual?: Typed['value'],
    isField = false,
  ) {
    const { host } = this.file.catalog;
    const faults: Fault[] = [];
    const files = scopeOf(this.file);
    const scope: RuleScope = {
      sharedArray: files.sharedArray,
      hasScript(script) {
        const text = `the catalog does not say whether the script "${script}" exists; ${NO_HOST}`;
        if (!host) faults.push({ severity: 'unchecked', text });
        const isKnown = host?.scripts.has(script) ?? true;
        if (!isKnown && isField) severity = 'error';
        return isKnown;
      },
    };
    const text = ruleFault(given, rules, name, scope, usual);
    if (text === undefined) return faults;
    // A value that cannot be loaded has been reported already.
    return loadFaults(given.value, given.type, files).some(isCertain) ? [] : [{ severity, text }];
  }
}
