#pragma once

#include <keel/archive/prototype.hpp>

#include <keel/archive/copy_loader.hpp>
#include <keel/archive/copy_message.hpp>
#include <keel/archive/file_saver.hpp>
#include <keel/archive/options.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/archive/stored_copy.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/error.hpp>
#include <keel/format/frame.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// What the copies of one `prototype` share.
class prototype_state {
public:
    stored_copy stored;
    prototype_options options;
    mutable counter owners = {};
};

void keel_retain(const prototype_state& state) noexcept {
    state.owners.retain();
}

void keel_release(const prototype_state& state) noexcept {
    if (state.owners.release()) {
        delete &state;
    }
}

std::uint64_t saved_size_of(const prototype_state& state) noexcept {
    return state.stored.message().size;
}

result<void> record_prototype(const catalog& types, const object_ptr& original,
                              const prototype_options& options, prototype_ptr& made) {
    return hide_cold_calls([&]() -> result<void> {
        const auto handle = handles::wrap<ref<any_object>>(original);
        const root_source root = root_source::of(handle);
        const save_options saving{.limits = options.limits};
        const file_saver from{types, saving, root, plan_kind::copy_saver};
        encoder& out = from->begin({});
        out.make_copy();
        const result<std::size_t> tables_start = from->write(out, root);
        if (!tables_start) {
            return tables_start.error();
        }
        const copy_message message = written_copy(*from, out, *tables_start);
        if (const std::uint64_t needed = message.size + out.memory;
            needed > memory_limit(options.limits, message.size)) {
            return make_error(errc::limit_exceeded,
                              {"a spawn would take ", needed,
                               " bytes of memory, which is more than the limit allows; raise "
                               "limits.memory"});
        }
        made = prototype_ptr::adopt(new prototype_state{{types, message, out}, options});
        return check_size(message.size, options.limits.size);
    });
}

/// The error of a spawn that cannot start, if there is one.
KEEL_NOINLINE inline result<void> check_can_spawn(const prototype_state* state,
                                                  const prototype_options* options) {
    if (state == nullptr) {
        return make_error(errc::bad_value, {"the prototype is empty; use make_prototype"});
    }
    if (result<void> known = state->stored.check_classes(); !known) {
        return known;
    }
    return check_size(state->stored.message().size,
                      (options != nullptr ? *options : state->options).limits.size);
}

result<void> spawn_prototype(const prototype_state* state, const prototype_options* options,
                             const type_info& expected, object_ptr& copy) {
    if (state == nullptr || !state->stored.is_current() ||
        (options != nullptr && options->limits.size < state->stored.message().size)) [[unlikely]] {
        if (result<void> allowed = check_can_spawn(state, options); !allowed) {
            return allowed;
        }
    }
    // The class is checked, because a kept class may have joined the catalog with other bases.
    struct root_handle {
        object_ptr& handle;
        const type_info& type;
    } root{copy, expected};
    const auto read_root = [](codec_input& in, void* place, const plan*) {
        const root_handle& wanted = *static_cast<root_handle*>(place);
        return in.get_ref(wanted.type, wanted.handle);
    };
    const auto discard = [](void* place) { static_cast<root_handle*>(place)->handle = {}; };
    const prototype_options& used = options != nullptr ? *options : state->options;
    return copy_loader::read(state->stored.types(), state->stored.message(),
                             {&shape_of<ref<any_object>>(), &root, read_root, discard},
                             used.context, used.limits);
}

} // namespace keel::inline KEEL_ABI::detail
