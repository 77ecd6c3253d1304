#pragma once

#include <keel/json/text_printer.hpp>

#include <keel/codec/progress.hpp>
#include <keel/core/error.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/array_section.hpp>
#include <keel/json/body_index.hpp>
#include <keel/json/instance_index.hpp>
#include <keel/json/instance_printer.hpp>
#include <keel/json/schema_printer.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/text_buffer.hpp>
#include <keel/json/value_printer.hpp>
#include <keel/json/wire_printer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Prints one file: its root value, its objects with their wires, its arrays and its schema.
class text_printer {
public:
    text_printer(const saved_message& message, const body_index& index, const save_options& options)
        : message_(message), index_(index), instances_(message, index),
          size_limit_(options.limits.size), listener_(&options.progress),
          values_(out_, message, index, options.limits, &arrays_) {}

    /// Call it once.
    inline result<std::string> print(std::string_view schema_address, container_kinds* kinds);

private:
    /// The lowest version of the text form that can hold the message.
    [[nodiscard]] int version() const noexcept {
        return message_.has_instances ? text_version_with_instances : first_text_version;
    }

    /// Tells the `schema_printer` which types the text uses.
    inline void name_types();

    /// How many characters to reserve, judging by how much of the body has become `size` of them.
    [[nodiscard]] inline std::uint64_t forecast_size(std::size_t size) const noexcept;

    // These return false if `values_` has a failure.

    inline bool print_file(std::string_view schema_address);
    inline bool print_objects();
    inline bool print_ordinary(json_layout::group& fields, object_id object);

    const saved_message& message_;
    const body_index& index_;
    instance_index instances_;
    std::uint64_t size_limit_;
    progress_listener listener_;
    json_layout out_;
    schema_printer schema_;
    array_section arrays_;
    value_printer values_;
    prepared_key class_key_ = out_.prepare_key("$class");
};

result<std::string> text_printer::print(std::string_view schema_address, container_kinds* kinds) {
    const auto forecast_from = [this](std::size_t size) { return forecast_size(size); };
    const text_buffer::size_forecast forecast{forecast_from};
    out_.text.forecast = &forecast;
    out_.kinds = kinds;
    name_types();
    const bool is_printed = print_file(schema_address);
    out_.text.forecast = nullptr;
    if (!is_printed) {
        return *values_.failure;
    }
    if (out_.has_bad_name) {
        return make_error(errc::bad_value,
                          {"a name or an id is not UTF-8, and so cannot be written as text"});
    }
    return out_.text.take();
}

void text_printer::name_types() {
    schema_.use(message_.root_type);
    for (const object_id each : message_.order) {
        if (instances_.is_instance(each)) {
            for (const instance_field& field : instances_.fields_of(each)) {
                schema_.use(*field.type);
            }
        } else if (instances_.entry_of(each) == each) {
            schema_.use(message_.class_of(each));
        }
    }
    for (const saved_wire& wire : message_.wires) {
        for (const saved_wire::argument& each : wire.arguments) {
            schema_.use(each.type);
        }
    }
    schema_.choose_names();
}

std::uint64_t text_printer::forecast_size(std::size_t size) const noexcept {
    // It allows twice as many characters for each byte as so far, because too little room costs a
    // copy, and room that is never written costs no memory.
    constexpr std::uint64_t most_for_a_byte = 12;
    const std::uint64_t printed = std::uint64_t{size} + arrays_.size();
    const std::size_t total = message_.body.bytes.size();
    const std::size_t done = (std::min)(values_.bytes_read(), total);
    const std::uint64_t for_a_byte = (std::min)((2 * printed / (done + 1)) + 1, most_for_a_byte);
    const std::uint64_t for_the_schema = printed / 8;
    return (std::min)(printed + (for_a_byte * (total - done)) + for_the_schema, size_limit_);
}

bool text_printer::print_file(std::string_view schema_address) {
    json_layout::group file{out_, '{', json_layout::many_lines};
    if (!schema_address.empty()) {
        file.key("$schema");
        out_.text += schema_address;
    }
    file.key("keel");
    out_.integer(version());
    file.key("root");
    if (!values_.print_root()) {
        return false;
    }
    if (!message_.order.empty()) {
        file.key("objects");
        if (!print_objects()) {
            return false;
        }
    }
    arrays_.print_section(out_, file);
    if (const vector<std::string>& ports = message_.types.get()->ports; !ports.empty()) {
        file.key("ports");
        out_.names(ports, json_layout::many_lines,
                   [](const std::string& port_name) { return port_name; });
    }
    file.key("schema");
    schema_.print(out_, message_.root_type);
    file.close();
    out_.text += '\n';
    return true;
}

bool text_printer::print_objects() {
    wire_printer wires{out_, message_, index_, instances_, schema_, values_};
    instance_printer overrides{out_, message_, instances_, schema_, values_};
    const prepared_key id_key = out_.prepare_key("$id");
    json_layout::group all{out_, '[', json_layout::many_lines};
    std::size_t next_report = 0;
    const vector<object_id>& order = message_.order;
    for (std::size_t index = 0; index < order.size(); ++index) {
        // The records lie in another order than the text's, so the processor cannot foresee them.
        if (constexpr std::size_t ahead = 4; index + ahead < order.size()) {
            prefetch(index_.fields_of(order[index + ahead]));
        }
        const object_id object = order[index];
        if (instances_.entry_of(object) != object) {
            continue;
        }
        all.item();
        json_layout::group fields{out_, '{', json_layout::many_lines};
        fields.key(id_key);
        values_.print_handle(object);
        const bool is_printed = instances_.is_instance(object) ? overrides.print(fields, object)
                                                               : print_ordinary(fields, object);
        if (!is_printed || !wires.print(fields, object)) {
            return false;
        }
        fields.close();
        if (out_.text.size() >= next_report) {
            next_report = out_.text.size() + progress_listener::interval;
            if (!listener_.tell({progress::stage::encoding, out_.text.size(), 0})) {
                values_.failure = cancellation();
                return false;
            }
        }
    }
    all.close();
    return true;
}

bool text_printer::print_ordinary(json_layout::group& fields, object_id object) {
    fields.key(class_key_);
    out_.name(schema_.name_of(message_.class_of(object)));
    values_.move_to(index_.fields_of(object));
    const vector<const saved_definition*>& levels = message_.lineage_of(object).levels;
    return std::all_of(levels.begin(), levels.end(), [&](const saved_definition* level) {
        return values_.print_fields(fields, *level);
    });
}

result<std::string> print_message(const saved_message& message, const save_options& options,
                                  std::string_view schema_address, container_kinds* kinds) {
    body_index index{options.limits.nesting};
    if (const result<void> built = index.build(message); !built) {
        return built.error();
    }
    return text_printer{message, index, options}.print(schema_address, kinds);
}

} // namespace keel::inline KEEL_ABI::detail
