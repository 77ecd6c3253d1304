#pragma once

#include <keel/archive/clone.hpp>

#include <keel/archive/copy_loader.hpp>
#include <keel/archive/copy_message.hpp>
#include <keel/archive/file_saver.hpp>
#include <keel/archive/options.hpp>
#include <keel/core/cold_call.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

result<void> copy_graph(const catalog& types, const root_source& original, const root_target& copy,
                        const clone_options& options) {
    return hide_cold_calls([&]() -> result<void> {
        const save_options saving{
            .limits = {.nesting = options.nesting, .memory = ~std::uint64_t{0}}};
        const file_saver from{types, saving, original, plan_kind::copy_saver};
        encoder& out = from->begin({});
        out.make_copy();
        const result<std::size_t> tables_start = from->write(out, original);
        if (!tables_start) {
            return tables_start.error();
        }
        return copy_loader::read(types, written_copy(*from, out, *tables_start), copy,
                                 options.context, saving.limits);
    });
}

} // namespace keel::inline KEEL_ABI::detail
