#pragma once

#include <keel/instance/value_converter.hpp>

#include <keel/archive/loader.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/instance/value_copier.hpp>
#include <keel/patch/image_writer.hpp>
#include <keel/value/held.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

target_type target_type::part(std::size_t index, std::size_t choice) const {
    const saved_type& inner = type_of_part(saved, index, choice);
    const shape* found = saved.code == type_code::omissible ? form : nullptr;
    if (form != nullptr && form->code == type_code::record && saved.code == form->code) {
        const field_shape* const field = field_named(form->fields, inner.name);
        found = field != nullptr ? &field->type() : nullptr;
    } else if (form != nullptr && saved.code == form->code) {
        const auto place = static_cast<std::size_t>(&inner - saved.parts.data());
        found = place < form->parts.size() ? &form->parts[place]() : nullptr;
    }
    return {inner, found};
}

conversion_end value_converter::convert(const target_type& wanted, const graph_value* present,
                                        const typed_value& given) {
    const type_code from = given.type->code;
    const type_code to = wanted.saved.code;
    const value_walker::level entered{walker_};
    // The comparer takes a signed char for an unsigned one, which a lone number must not be.
    if (!is_number(to) && comparer_.is_same_type(wanted.saved, *given.type)) {
        out_.append(given.value);
        return conversion_end::done;
    }
    const bool is_nothing =
        (from == type_code::optional || from == type_code::list)
            ? is_empty_list(given.value)
            : from == type_code::record && given.type->definition->fields.empty();
    if (is_handle(to)) {
        return is_nothing ? (out_.put_handle(0, false), conversion_end::done)
                          : convert_handle(to, given);
    }
    if (is_nothing && (from == type_code::optional ? to == from || to == type_code::asset
                                                   : is_list(to) || to == type_code::map)) {
        out_.put_varint(0);
        return conversion_end::done;
    }
    if (!entered.fits()) {
        return conversion_end::unknown;
    }
    if (to == type_code::omissible || (to == type_code::optional && from != to)) {
        out_.put_varint(1);
        return convert(wanted.part(0), nullptr, given);
    }
    if (from == type_code::record) {
        return convert_fields(wanted, present, given);
    }
    if (from == type_code::list || from == type_code::tuple || from == type_code::array) {
        return convert_elements(wanted, given);
    }
    const conversion_end end =
        convert_scalar(out_, wanted.saved, wanted.form, *given.type, given.value.bytes);
    if (end == conversion_end::refused) {
        refusal =
            concatenate({"the file holds ", is_text(from) ? "\"" : "",
                         text_of_scalar(*given.type, given.value.bytes), is_text(from) ? "\"" : "",
                         ", which does not fit the field's type (", name_of(to), ")"});
    }
    return end;
}

conversion_end value_converter::convert_handle(type_code wanted, const typed_value& given) {
    if (is_handle(given.type->code)) {
        out_.put_handle(given.value.target(), wanted == type_code::ref);
        return conversion_end::done;
    }
    if (given.type->code != type_code::string) {
        return conversion_end::unknown;
    }
    const std::string id = text_of_scalar(*given.type, given.value.bytes);
    const object_id target = graph_.find(id);
    out_.put_handle(target, wanted == type_code::ref);
    refusal = concatenate({"no object has the id \"", id, "\""});
    return target != 0 ? conversion_end::done : conversion_end::refused;
}

conversion_end value_converter::convert_elements(const target_type& wanted,
                                                 const typed_value& given) {
    const value_parts parts = walker_.split(*given.type, given.value.bytes);
    const type_code to = wanted.saved.code;
    if (to == type_code::list) {
        out_.put_varint(parts.size());
    } else if ((to != type_code::record && to != type_code::tuple && to != type_code::array) ||
               fixed_count(wanted.saved) != parts.size() || parts.size() == 0) {
        return conversion_end::unknown;
    }
    conversion_end end = conversion_end::done;
    for (std::size_t index = 0; end == conversion_end::done && index < parts.size(); ++index) {
        end = convert(wanted.part(index), nullptr,
                      {&type_of_part(*given.type, index, 0), given.value.part(parts[index])});
    }
    return end;
}

conversion_end value_converter::convert_fields(const target_type& wanted,
                                               const graph_value* present,
                                               const typed_value& given) {
    const vector<saved_type>& fields = given.type->definition->fields;
    const value_parts parts = walker_.split(*given.type, given.value.bytes);
    conversion_end end = conversion_end::done;
    if (wanted.saved.code == type_code::map) {
        out_.put_varint(parts.size());
        for (std::size_t index = 0; end == conversion_end::done && index < parts.size(); ++index) {
            const target_type key = wanted.part(0);
            end = write_key(out_, key.saved, key.form, fields[index].name)
                      ? convert(wanted.part(1), nullptr,
                                {&fields[index], given.value.part(parts[index])})
                      : conversion_end::unknown;
        }
        return end;
    }
    if (wanted.saved.code != type_code::record || wanted.saved.definition->fields.empty() ||
        (wanted.form != nullptr && !wanted.form->conversions.empty())) {
        return conversion_end::unknown;
    }
    const value_parts olds =
        present != nullptr ? walker_.split(wanted.saved, present->bytes) : value_parts{};
    name_table by_name;
    for (std::size_t index = 0; index < fields.size(); ++index) {
        by_name.insert({fields[index].name, index});
    }
    std::size_t used = 0;
    for (std::size_t index = 0; end == conversion_end::done && index < fixed_count(wanted.saved);
         ++index) {
        const graph_value old = present != nullptr ? present->part(olds[index]) : graph_value{};
        if (const auto* const found = by_name.find(wanted.saved.definition->fields[index].name)) {
            ++used;
            end = convert(wanted.part(index), present != nullptr ? &old : nullptr,
                          {&fields[found->second], given.value.part(parts[found->second])});
        } else {
            out_.append(old);
            end = present != nullptr ? end : conversion_end::unknown;
        }
    }
    // A field that has changed its type may yet be retired, so only a load may refuse it.
    return end == conversion_end::done && used == fields.size() ? end : conversion_end::unknown;
}

/// What the root of `load_as` is read into.
struct converted_root {
    const shape& type;
    /// How many `ref`s follow the value. They own the objects that it mentions.
    std::size_t count;
    held value = {};
    vector<object_ptr> objects = {};

    static bool read(codec_input& in, void* place, const plan* how) {
        converted_root& root = *static_cast<converted_root*>(place);
        root.value = {};
        root.objects.clear();
        bool is_read = root.value.read(root.type, in, how);
        while (is_read && root.objects.size() < root.count) {
            is_read = in.get_ref(any_object_type, root.objects.emplace_back());
        }
        return is_read;
    }
};

result<typed_value> value_converter::load_as(const target_type& wanted, const typed_value& given) {
    // Each object that the value mentions is played by a new one of its class.
    stub_graph holder;
    vector<object_id> originals;
    number_table numbers;
    bool is_possible = wanted.form != nullptr;
    const auto stand_in = [&](object_id node) -> object_id {
        node = graph_.resolve(node);
        std::uint64_t& number = numbers[node];
        is_possible = is_possible && graph_[node].type != nullptr;
        if (number == 0 && is_possible) {
            number = holder.add(
                {&holder.types.record_of(holder.empty_class(graph_[node].class_name()))});
            originals.push_back(node);
        }
        return static_cast<object_id>(number);
    };
    value_builder root;
    root.append(value_copier{holder.memory, stand_in}.copy(given.value));
    for (object_id number = 1; number <= holder.size(); ++number) {
        root.put_handle(number, true);
    }
    holder.root = {given.type, root.take(holder.memory)};
    const result<written_graph> written = write_graph(holder);
    if (!written || !is_possible) {
        return written ? result<typed_value>{typed_value{}} : written.error();
    }

    converted_root loaded{*wanted.form, originals.size()};
    saved_graph& back = *graph_.borrowed.push_back(make_box<saved_graph>());
    vector<object_id> nodes;
    result<void> status;
    const auto take = [&](bool) {
        const result<image_ptr> image =
            take_image(types_, {wanted.form, loaded.value.view().address}, options_.limits);
        status = image ? read_image(back, *image) : image.error();
        address_map places;
        for (std::size_t index = 0; index < originals.size(); ++index) {
            places[loaded.objects[index].get()] = originals[index];
        }
        for (object_id number = 1; status && number <= back.size(); ++number) {
            const id_record* const id = image->get()->id_of(number);
            nodes.push_back(places.find(id != nullptr
                                            ? lock_owner(*id).get()
                                            : image->get()->outside_of(number)->target()));
        }
    };
    const root_target::inspection inspect{take};
    const load_options loading{options_.unknown, nullptr, options_.context, options_.limits};
    const result<void> read = loader{types_, loading, loader::scope::file}.read(
        written->message(), {.type = wanted.form,
                             .place = &loaded,
                             .read = &converted_root::read,
                             .inspect = &inspect});
    if (!read || !status) {
        return make_error((read ? status : read).error().code(),
                          {(read ? status : read).error().reason()});
    }
    if (!comparer_.is_same_type(wanted.saved, *back.root.type)) {
        return typed_value{};
    }
    const auto original_of = [&](object_id number) { return nodes[number - 1]; };
    return typed_value{&wanted.saved,
                       value_copier{graph_.memory, original_of}.copy(back.root.value)};
}

} // namespace keel::inline KEEL_ABI::detail
