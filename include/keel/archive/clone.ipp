#pragma once

#include <keel/archive/clone.hpp>

#include <keel/archive/copy_loader.hpp>
#include <keel/archive/copy_message.hpp>
#include <keel/archive/file_saver.hpp>
#include <keel/archive/options.hpp>
#include <keel/core/cold_call.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

result<void> copy_graph(const catalog& types, const root_source& original, const root_target& copy,
                        const clone_options& options) {
    const save_options saving{.limits = {.nesting = options.nesting, .memory = ~std::uint64_t{0}}};
    return hide_cold_calls([&]() -> result<void> {
        const file_saver from{types, saving, original};
        const result<copy_message> message = write_copy(*from, from->begin({}), original);
        if (!message) {
            return message.error();
        }
        return copy_loader::read(types, *message, copy, options.context, saving.limits);
    });
}

} // namespace keel::inline KEEL_ABI::detail
