// Compression for keel's packs. Version 0.3.0.
// tools/single_header.cmake generates it from include/keel.

/*
MIT License

Copyright (c) 2026 The keel authors

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/

#include <keel/keel.hpp>

#if !defined(KEEL_ZSTD_SINGLE_HEADER)
#define KEEL_ZSTD_SINGLE_HEADER

// ---- keel/zstd.hpp

// Compression for packs. It needs libzstd, so keel.hpp leaves it out.

#include <cstddef>
#include <span>

namespace keel::inline KEEL_ABI {
namespace detail {

// The two functions of a `compression`. Each piece of an entry is one zstd frame.

KEEL_API result<void> zstd_shrink(std::span<const std::byte> piece, int level, byte_buffer& out);

KEEL_API std::size_t zstd_expand(std::span<const std::byte> stored, std::span<std::byte> contents);

} // namespace detail

/// Compresses a pack's entries, or reads them: `{.compression = keel::zstd()}`. The level is
/// zstd's, from 1 to 22, and matters only when packing.
constexpr compression zstd(int level = 9) noexcept {
    return {detail::zstd_method, level, &detail::zstd_shrink, &detail::zstd_expand};
}

} // namespace keel::inline KEEL_ABI

#endif // KEEL_ZSTD_SINGLE_HEADER

#if !defined(KEEL_ZSTD_SINGLE_HEADER_BODIES) && \
    (!defined(KEEL_COMPILED) || defined(KEEL_IMPLEMENTATION) || defined(KEEL_ZSTD_IMPLEMENTATION))
#define KEEL_ZSTD_SINGLE_HEADER_BODIES

// ---- keel/zstd.ipp

#include <cstdint>

#include <zstd.h>

namespace keel::inline KEEL_ABI::detail {

static_assert(ZSTD_COMPRESSBOUND(pack_piece_size) <= longest_stored_piece);

result<void> zstd_shrink(std::span<const std::byte> piece, int level, byte_buffer& out) {
    const std::size_t start = out.size();
    const std::size_t room = ZSTD_compressBound(piece.size());
    const std::size_t size =
        ZSTD_compress(out.extend(room), room, piece.data(), piece.size(), level);
    if (ZSTD_isError(size) != 0) {
        return make_error(errc::io_failed, {"zstd failed: ", ZSTD_getErrorName(size)});
    }
    out.shorten(start + size);
    return {};
}

std::size_t zstd_expand(std::span<const std::byte> stored, std::span<std::byte> contents) {
    // Accept only an ordinary frame. zstd would also take skippable frames, and its early formats.
    if (stored.size() < sizeof(std::uint32_t) ||
        load_number<std::uint32_t>(stored.data()) != ZSTD_MAGICNUMBER) {
        return 0;
    }
    const std::size_t size = ZSTD_findFrameCompressedSize(stored.data(), stored.size());
    const bool is_valid =
        ZSTD_isError(size) == 0 &&
        ZSTD_decompress(contents.data(), contents.size(), stored.data(), size) == contents.size();
    return is_valid ? size : 0;
}

} // namespace keel::inline KEEL_ABI::detail

#endif // KEEL_ZSTD_SINGLE_HEADER_BODIES
