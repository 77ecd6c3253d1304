import { Numeral, asArray, asObject, asString } from '../../json/tree';
import { faultOf } from '../../types/check';
import { AnyValueEditor, OptionalEditor, VariantEditor } from './choice-editors';
import { ListEditor, MapEditor, StructEditor } from './container-editors';
import type { EditorProps } from './editor-props';
import { HandleEditor } from './handle-editor';
import { EnumEditor, JsonEditor, NumberEditor } from './scalar-editors';
import { TextField } from './text-field';

/** A longer container is edited as JSON. */
const MOST_ELEMENTS = 64;

/** The controls for a value of any type. One that they cannot show is edited as JSON. */
export function ValueEditor(props: EditorProps) {
  const { label, type, value, onChange } = props;
  const [list, whole] = [asArray(value), asObject(value)];
  const isShort = ((list ?? whole)?.entries.length ?? 0) <= MOST_ELEMENTS;
  const isValid = () => faultOf(value, type) === undefined;
  switch (type.kind) {
    case 'bool':
      if (typeof value !== 'boolean') break;
      return (
        <input
          type="checkbox"
          aria-label={label}
          checked={value}
          onChange={() => onChange(!value)}
        />
      );
    case 'integer':
    case 'real':
      if (!(value instanceof Numeral) && !isValid()) break;
      return <NumberEditor {...props} type={type} />;
    case 'string':
    case 'asset':
      if (whole || list || !isValid()) break;
      return (
        <TextField
          label={label}
          text={asString(value) ?? ''}
          commit={onChange}
          isMultiline={type.kind === 'string'}
        />
      );
    case 'enum':
      return <EnumEditor {...props} type={type} />;
    case 'ref':
    case 'weak':
      if (!isValid()) break;
      return <HandleEditor {...props} type={type} />;
    case 'optional':
      return <OptionalEditor {...props} type={type} />;
    case 'variant':
      return <VariantEditor {...props} type={type} />;
    case 'value':
      return <AnyValueEditor {...props} />;
    case 'struct':
      if (!whole) break;
      return <StructEditor {...props} type={type} group={whole} />;
    case 'map':
      if (!isShort) break;
      if (whole) return <MapEditor {...props} type={type} group={whole} />;
      if (!list) break;
      return (
        <ListEditor
          {...props}
          type={{ kind: 'list', element: { kind: 'tuple', parts: [type.key, type.element] } }}
          group={list}
        />
      );
    case 'list':
    case 'shared_array':
    case 'array':
    case 'tuple':
      if (!list || !isShort) break;
      return <ListEditor {...props} group={list} />;
  }
  return <JsonEditor {...props} />;
}
