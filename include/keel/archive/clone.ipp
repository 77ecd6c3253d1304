#pragma once

#include <keel/archive/clone.hpp>

#include <keel/archive/file_loader.hpp>
#include <keel/archive/file_saver.hpp>
#include <keel/archive/options.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/frame.hpp>

#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

result<void> copy_graph(const catalog& types, const root_source& original, const root_target& copy,
                        const clone_options& options) {
    const limits generous{.nesting = options.nesting, .memory = ~std::uint64_t{0}};
    const save_options saving{.limits = generous};
    const load_options loading{
        .unknown = unknown::keep, .context = options.context, .limits = generous};
    return hide_cold_calls([&]() -> result<void> {
        const file_saver from{types, saving, original};
        encoder& out = from->begin({});
        out.make_copy();
        const result<std::size_t> tables_start = from->write(out, original);
        if (!tables_start) {
            return tables_start.error();
        }
        const std::span<const std::byte> bytes = span_of(out.buffer());
        const frame message{bytes.first(*tables_start).subspan(header_size),
                            bytes.subspan(*tables_start), header_size};
        const file_loader to{types, loading, message, copy, file_loader::kept_schema::is_only_read};
        to->share(out.objects().subspan(from->record_count()), out);
        return to->read(message, copy);
    });
}

} // namespace keel::inline KEEL_ABI::detail
