#pragma once

#include "support/results.hpp"

#include <keel/stream.hpp>

#include <cstddef>
#include <utility>

namespace support {

/// A writer and a reader at the two ends of a pipe.
struct stream_link {
    stream_link(const keel::catalog& written, const keel::catalog& read,
                keel::save_options saving = {.track_changes = true},
                keel::load_options loading = {})
        : out{written, pipe, std::move(saving)}, in{read, pipe, std::move(loading)} {}

    /// Sends an object, and gives the reader's copy.
    template <class Copy, class T>
    keel::ref<Copy> send(const keel::ref<T>& original) {
        require_success(out.write(original));
        return value_of(in.read<keel::ref<Copy>>());
    }

    /// Writes a message with the changes, and gives its size.
    std::size_t write_changes() {
        out.resend_changes();
        require_success(out.write(true));
        return pipe.bytes().size();
    }

    /// Sends the changes, and gives the bytes that they add to the message.
    std::size_t sync() {
        constexpr std::size_t empty_message = 28;
        const std::size_t size = write_changes();
        require_success(in.read<bool>());
        return size - empty_message;
    }

    keel::memory_pipe pipe;
    keel::writer out;
    keel::reader in;
};

} // namespace support
