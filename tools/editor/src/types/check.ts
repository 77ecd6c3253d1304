import { messageOf } from '../json/input-error';
import { printLine } from '../json/print';
import { Numeral, asArray, asObject, elements, type Json } from '../json/tree';
import { readNumber } from './numbers';
import { fieldOfKey, partAt, partsOf, typeText, type Field, type Type } from './type';
import { heldByOptional, heldByVariant } from './values';

/** Why keel could not read the value as that type, or nothing if it could. */
export function faultOf(value: Json, type: Type, range?: Field['range']): string | undefined {
  const unless = (fits: boolean) =>
    fits ? undefined : `${printLine(value).slice(0, 40)} is not of the type ${typeText(type)}`;
  switch (type.kind) {
    case 'bool':
      return unless(typeof value === 'boolean');
    case 'integer':
    case 'real':
      if (value instanceof Numeral) return numberFault(() => readNumber(value.text, type, range));
      return unless(
        type.kind === 'real' && typeof value === 'string' && /^(-?Inf|NaN)/.test(value),
      );
    case 'string':
      if (type.isWide && asArray(value)) return undefined;
      return unless(typeof value === 'string' || asObject(value)?.get('$bytes') !== undefined);
    case 'asset':
    case 'ref':
    case 'weak':
      return unless(value === null || typeof value === 'string');
    case 'enum':
      return unless(
        value instanceof Numeral ||
          (typeof value === 'string' &&
            (type.enumerators.includes(value) ||
              value.split('|').every((flag) => type.enumerators.includes(flag.trim())))),
      );
    case 'optional':
      return value === null
        ? undefined
        : faultOf(heldByOptional(value, type.element).value, type.element, range);
    case 'variant': {
      const held = heldByVariant(value, type);
      return held ? faultOf(held.value, held.alternative.type) : unless(false);
    }
    case 'struct':
      // It may be typed as all its fields, in order.
      if (asArray(value)) return faultOf(value, { kind: 'tuple', parts: partsOf(type) });
      return (
        unless(asObject(value) !== undefined) ??
        firstFault(asObject(value)?.entries, (entry) => {
          const field = type.fields().find(({ name }) => name === fieldOfKey(entry.key));
          if (!field) return `${type.name} has no field ${entry.key}`;
          return faultOf(entry.value, field.type, field.range);
        })
      );
    case 'map':
      if (asObject(value)) {
        return firstFault(asObject(value)?.values, (each) => faultOf(each, type.element));
      }
      return faultOf(value, {
        kind: 'list',
        element: { kind: 'tuple', parts: [type.key, type.element] },
      });
    case 'list':
    case 'shared_array':
    case 'array':
    case 'tuple': {
      const isShared = type.kind === 'shared_array' && typeof value === 'string';
      if (isShared || asObject(value)?.get('$rows') !== undefined) return undefined;
      const count = asArray(value)?.entries.length;
      const wanted =
        type.kind === 'tuple' ? type.parts.length : 'length' in type ? type.length : count;
      return (
        unless(count !== undefined && count === wanted) ??
        firstFault(elements(value), (each, index) => faultOf(each, partAt(type, index)))
      );
    }
    default:
      return undefined;
  }
}

function numberFault(read: () => Json): string | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function firstFault<T>(
  items: readonly T[] | undefined,
  check: (item: T, index: number) => string | undefined,
): string | undefined {
  return items?.map(check).find((fault) => fault !== undefined);
}
