#pragma once

// Saves and loads with cereal, in memory and with the least that a stream can cost.

#include <keel/codec/byte_buffer.hpp>

#include <cereal/archives/binary.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <istream>
#include <ostream>
#include <span>
#include <streambuf>
#include <utility>

namespace bench {

/// Only appends, and to the buffer that keel writes to, so that growing costs both the same.
class memory_sink : public std::streambuf {
public:
    keel::byte_buffer bytes;

private:
    std::streamsize xsputn(const char* data, std::streamsize count) override {
        bytes.append(data, static_cast<std::size_t>(count));
        return count;
    }
};

class memory_source : public std::streambuf {
public:
    explicit memory_source(std::span<const std::byte> bytes) : unread_(bytes) {}

    void start_again(std::span<const std::byte> bytes) { unread_ = bytes; }

private:
    std::streamsize xsgetn(char* data, std::streamsize count) override {
        const std::size_t taken = std::min(static_cast<std::size_t>(count), unread_.size());
        std::memcpy(data, unread_.data(), taken);
        unread_ = unread_.subspan(taken);
        return static_cast<std::streamsize>(taken);
    }

    std::span<const std::byte> unread_;
};

template <class T>
keel::byte_buffer save_with_cereal(const T& value) {
    memory_sink sink;
    std::ostream stream{&sink};
    cereal::BinaryOutputArchive{stream}(value);
    return std::move(sink.bytes);
}

template <class T>
T load_with_cereal(std::span<const std::byte> file) {
    memory_source source{file};
    std::istream stream{&source};
    T value;
    cereal::BinaryInputArchive{stream}(value);
    return value;
}

} // namespace bench
