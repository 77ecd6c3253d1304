#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/stream/frame.hpp>
#include <keel/stream/options.hpp>
#include <keel/stream/schema.hpp>
#include <keel/stream/schema_writer.hpp>
#include <keel/stream/wires.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Writes one file: the root value, every object that it owns, then the tables.
class saver {
public:
    saver(const catalog& types, const save_options& options)
        : types_(types), out_(options.limits.nesting) {}

    KEEL_NOINLINE result<byte_buffer> save(const shape& type, const void* root,
                                           void (*write_root)(encoder&, const void*)) {
        static_cast<void>(out_.buffer().extend(header_size));
        binary_writer root_type;
        schema_.write_type(root_type, type);

        out_.set_origin(encoder::origin::root);
        write_root(out_, root);
        out_.set_origin(encoder::origin::member);
        write_objects();
        const byte_buffer wires =
            out_.failure ? byte_buffer{} : write_wires(out_, schema_, senders_);
        if (out_.failure) {
            return *out_.failure;
        }
        out_.finish_weak_handles();

        const std::size_t tables_start = out_.buffer().size();
        write_tables(root_type.buffer(), wires);
        if (schema_.is_too_deep()) {
            return error{errc::limit_exceeded, "a type is saved as one that contains it, through "
                                               "codecs alone; describe one of them by its members"};
        }
        seal_frame(out_.buffer(), tables_start);
        return std::move(out_.buffer());
    }

private:
    struct used_class {
        void (*write)(encoder&, const any_object&);
        std::uint32_t definition;
        bool has_signals;
    };

    void write_objects() {
        for (object_id id = out_.take_pending(); id != 0 && !out_.failure;
             id = out_.take_pending()) {
            const any_object& source = *out_.objects()[id - 1];
            const type_info& type = type_of(source);
            std::uint32_t ordinal = class_ordinals_.find(&type);
            if (ordinal == 0) {
                ordinal = add_class(type);
                if (ordinal == 0) {
                    return;
                }
            }
            const used_class& used = classes_[ordinal - 1];
            if (id > definitions_.size()) {
                definitions_.resize(out_.objects().size());
            }
            definitions_[id - 1] = used.definition;
            out_.put(id);
            used.write(out_, source);
            if (used.has_signals && has_wires(source)) {
                senders_.push_back(id);
            }
            if (out_.failure) {
                out_.failure->set_path(std::string{types_.find(type)->name()});
            }
        }
    }

    /// Zero after a failure. A class that could not be loaded again is refused now.
    KEEL_NOINLINE std::uint32_t add_class(const type_info& type) {
        const class_info* const info = types_.find(type);
        if (info == nullptr || !info->can_create()) {
            out_.failure =
                info == nullptr ? not_in_catalog(type.qualified_name()) : keel_cannot_create(*info);
            return 0;
        }
        const class_codec& codec = keel_codec(*info);
        classes_.push_back({codec.write, schema_.define(codec.form()), codec.has_signals});
        return class_ordinals_[&type] = static_cast<std::uint32_t>(classes_.size());
    }

    void write_tables(const byte_buffer& root_type, const byte_buffer& wires) {
        binary_writer definitions;
        schema_.write_definitions(definitions);
        binary_writer objects;
        for (const std::uint32_t definition : definitions_) {
            objects.put_varint(definition);
        }
        write_section(section::definitions, definitions.buffer());
        write_section(section::root, root_type);
        write_section(section::objects, objects.buffer());
        write_section(section::wires, wires);
    }

    void write_section(section kind, const byte_buffer& contents) {
        if (!contents.empty()) {
            out_.put(static_cast<std::uint8_t>(kind));
            out_.put_varint(contents.size());
            out_.put_bytes(contents.data(), contents.size());
        }
    }

    const catalog& types_;
    encoder out_;
    schema_writer schema_;
    std::vector<used_class> classes_;
    address_map class_ordinals_;
    std::vector<object_id> senders_;
    /// The definition of each object's class, by id.
    std::vector<std::uint32_t> definitions_;
};

} // namespace detail

/// The bytes of a file that holds `value`, and every object that it owns. The value may be of any
/// type that a field may: a `ref`, a vector of them, a struct.
template <class T>
[[nodiscard]] result<byte_buffer> to_bytes(const catalog& types, const T& value,
                                           const save_options& options = {}) {
    return detail::saver{types, options}.save(
        detail::shape_of<T>(), std::addressof(value), [](detail::encoder& out, const void* root) {
            detail::write_value(out, *static_cast<const T*>(root));
        });
}

} // namespace keel::inline KEEL_ABI
