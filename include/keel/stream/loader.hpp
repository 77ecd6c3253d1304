#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/stream/frame.hpp>
#include <keel/stream/hooks.hpp>
#include <keel/stream/matcher.hpp>
#include <keel/stream/options.hpp>
#include <keel/stream/schema.hpp>
#include <keel/stream/schema_reader.hpp>
#include <keel/stream/wires.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Reads one file. Its checksums, classes and types are all checked before any object is made.
class loader {
public:
    using root_reader = bool (*)(decoder&, void* root, const plan*);

    KEEL_NOINLINE static result<void> load(const catalog& types, std::span<const std::byte> file,
                                           const load_options& options, const shape& type,
                                           void* root, root_reader read_root) {
        return open_frame(file).and_then([&](const frame& parts) {
            loader self{types, parts.body, file.data(), options};
            return self.read_tables(parts.tables, file.data()).and_then([&] {
                return self.read_body(type, root, read_root);
            });
        });
    }

    loader(const loader&) = delete;
    loader& operator=(const loader&) = delete;

    /// After a failure or an exception, breaks the rings among the objects so that all are freed.
    ~loader() {
        for (std::size_t index = 0; !is_done_ && index < in_.objects.size(); ++index) {
            const decoder::entry& entry = in_.objects[index];
            const class_codec& codec = *in_.classes[entry.class_index].codec;
            if (entry.reached == decoder::stage::filled && codec.unlink != nullptr) {
                codec.unlink(*entry.target.get());
            }
        }
    }

private:
    loader(const catalog& types, std::span<const std::byte> body, const std::byte* origin,
           const load_options& options)
        : types_(types), in_(body, origin, options.context, options.limits.nesting) {}

    result<void> read_tables(std::span<const std::byte> tables, const std::byte* origin) {
        binary_reader sections{tables, origin};
        std::uint8_t last = 0;
        while (sections.remaining() != 0) {
            std::uint8_t kind = 0;
            std::size_t size = 0;
            const std::byte* bytes = nullptr;
            if (!sections.get(kind) || !sections.get_count(size) || !sections.take(size, bytes) ||
                !(kind > std::exchange(last, kind) ||
                  sections.fail_damaged("its sections are out of order"))) {
                return sections.failure();
            }
            if (kind >= first_optional_section) {
                continue;
            }
            binary_reader in{{bytes, size}, origin};
            if (!read_section(section{kind}, in) ||
                !(in.remaining() == 0 ||
                  in.fail_damaged("a section is longer than its contents"))) {
                return in.failure();
            }
        }
        if (root_type_.code == type_code{}) {
            sections.fail_damaged("it has no root");
            return sections.failure();
        }
        return {};
    }

    bool read_section(section kind, binary_reader& in) {
        switch (kind) {
        case section::definitions:
            return schema_.read_definitions(in);
        case section::root:
            return schema_.read_lone_type(in, root_type_);
        case section::objects:
            return read_object_table(in);
        case section::wires:
            return wires_.read_section(in, schema_, in_.objects.size());
        }
        return in.fail(errc::newer_format,
                       concatenate("the file has a section (", static_cast<int>(kind),
                                   ") that this keel does not know; update the program"));
    }

    bool read_object_table(binary_reader& in) {
        // Each object has a record, which begins with its id.
        const std::size_t most = in_.remaining() / sizeof(object_id);
        in_.classes.resize(schema_.definitions.size());
        in_.objects.reserve(in.remaining() < most ? in.remaining() : most);
        expect_to_fill(in_.objects.data(), in_.objects.capacity() * sizeof(decoder::entry));
        std::uint64_t total_size = 0;
        while (in.remaining() != 0) {
            std::size_t index = 0;
            if (!in.get_index(index, in_.classes.size()) ||
                (in_.classes[index].codec == nullptr && !find_class(in, index))) {
                return false;
            }
            if (in_.objects.size() == most) {
                return in.fail_damaged("it lists more objects than it holds");
            }
            in_.objects.emplace_back().class_index = static_cast<std::uint32_t>(index);
            total_size += in_.classes[index].codec->size;
        }
        in_.bulk = slabs::suit(total_size) ? &slabs_ : nullptr;
        return true;
    }

    bool find_class(binary_reader& in, std::size_t index) {
        const saved_definition& saved = schema_.definitions[index];
        if (saved.code != type_code::object) {
            return in.fail_damaged("an object's type is no class");
        }
        const class_info* const info = types_.find(saved.name);
        if (info == nullptr || !info->can_create()) {
            const error cause =
                info == nullptr ? not_in_catalog(saved.name) : keel_cannot_create(*info);
            return in.fail(cause.code(), cause.reason(),
                           reinterpret_cast<const std::byte*>(saved.name.data()));
        }
        if (std::exchange(seen_classes_[info], 1) != 0) {
            return in.fail_damaged("it defines a class twice");
        }
        in_.classes[index].codec = &keel_codec(*info);
        return true;
    }

    result<void> read_body(const shape& type, void* root, root_reader read_root) {
        matcher plans{schema_.definitions};
        const matcher::matched root_plan = plans.match_value(root_type_, type, {});
        if (!root_plan) {
            return root_plan.error();
        }
        for (std::size_t index = 0; index < in_.classes.size(); ++index) {
            if (decoder::saved_class& each = in_.classes[index]; each.codec != nullptr) {
                const matcher::matched how = plans.match_class(index, each.codec->form());
                if (!how) {
                    return how.error();
                }
                each.how = *how;
            }
        }
        hooks_.watch(in_);
        if (!read_root(in_, root, *root_plan)) {
            return in_.failure(type.name);
        }
        hooks_.finish_owner(0);
        return read_objects()
            .and_then([&] { return wires_.connect(types_, in_, plans); })
            .and_then([this] { return read_end(); })
            .transform([this] {
                hooks_.run(in_);
                is_done_ = true;
            });
    }

    result<void> read_objects() {
        for (std::size_t left = in_.objects.size(); left != 0; --left) {
            object_id id = 0;
            if (!in_.get(id)) {
                return in_.failure();
            }
            if (id == 0 || id > in_.objects.size() ||
                in_.objects[id - 1].reached != decoder::stage::owned) {
                in_.fail_damaged("a record is of no object that awaits one");
                return in_.failure();
            }
            decoder::entry& entry = in_.objects[id - 1];
            entry.reached = decoder::stage::filled;
            any_object& target = *entry.target.get();
            const auto [codec, how] = in_.classes[entry.class_index];
            if (!(how == nullptr ? codec->read(in_, target) : follow_steps(in_, &target, *how))) {
                return in_.failure(codec->form().name);
            }
            hooks_.finish_owner(id);
            if (codec->has_signals && has_wires(target)) {
                wires_.note_wired(target);
            }
        }
        return {};
    }

    result<void> read_end() {
        if (in_.remaining() != 0) {
            in_.fail_damaged("bytes follow the last object");
            return in_.failure();
        }
        return {};
    }

    const catalog& types_;
    slabs slabs_;
    decoder in_;
    schema_reader schema_;
    saved_type root_type_;
    wire_loader wires_;
    address_map seen_classes_;
    hook_runner hooks_;
    bool is_done_ = false;
};

} // namespace detail

/// The value in the bytes of a file, with the objects that it owns. On an error, all that was made
/// is freed and no `on_loaded` has run.
template <class T>
[[nodiscard]] result<T> from_bytes(const catalog& types, std::span<const std::byte> bytes,
                                   const load_options& options = {}) {
    std::optional<T> value;
    const result<void> loaded = detail::loader::load(
        types, bytes, options, detail::shape_of<T>(), &value,
        [](detail::decoder& in, void* root, const detail::plan* how) {
            return detail::read_in_place<T>(
                in, how, detail::emplace_in(*static_cast<std::optional<T>*>(root)));
        });
    if (!loaded || !value) {
        return loaded.error();
    }
    return std::move(*value);
}

} // namespace keel::inline KEEL_ABI
