#pragma once

#include <keel/json/text_buffer.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/pages.hpp>

#include <algorithm>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Gives the system back the whole pages among some characters that are no longer needed.
inline void discard_characters(char* first, std::size_t count) noexcept {
    const std::size_t page = small_page_size();
    const std::size_t lead = (page - (reinterpret_cast<std::uintptr_t>(first) % page)) % page;
    if (count > lead) {
        discard_pages(first + lead, (count - lead) / page * page);
    }
}

std::string text_buffer::take() {
    storage_.resize(size());
    begin_ = next_ = limit_ = nullptr;
    if (storage_.capacity() / 4 > storage_.size()) {
        storage_.shrink_to_fit();
    }
    return detail::exchange(storage_, {});
}

void text_buffer::swap(text_buffer& other) noexcept {
    storage_.swap(other.storage_);
    std::swap(forecast, other.forecast);
    std::swap(begin_, other.begin_);
    std::swap(next_, other.next_);
    std::swap(limit_, other.limit_);
}

void text_buffer::grow(std::size_t count) {
    // A string fills its new characters with zeros. In small steps that costs little, because they
    // are still in the processor's cache when the text replaces them.
    constexpr std::size_t step = std::size_t{8} << 10U;
    const std::size_t used = size();
    if (begin_ == nullptr || count > storage_.capacity() - used) {
        reallocate(used + count);
    }
    storage_.resize((std::min)(used + count + step, storage_.capacity()));
    begin_ = storage_.data();
    next_ = begin_ + used;
    limit_ = begin_ + storage_.size();
}

void text_buffer::reallocate(std::size_t needed) {
    constexpr std::size_t least = 1000;
    constexpr std::size_t enough_to_forecast = std::size_t{16} << 10U;
    const std::size_t used = size();
    std::uint64_t wanted = std::uint64_t{needed} + (std::max)(used, least);
    if (forecast != nullptr && used >= enough_to_forecast) {
        wanted = (std::max)(wanted, (*forecast)(used));
    }
    const std::uint64_t most = (std::max)(storage_.max_size() / 2, needed);
    std::string larger;
    larger.reserve(static_cast<std::size_t>((std::min)(wanted, most)));
    expect_to_fill(larger.data(), larger.capacity());
    // A large text moves in pieces, so that it is never in memory twice.
    for (std::size_t start = 0; start < used; start += large_page_size) {
        const std::size_t count = (std::min)(used - start, large_page_size);
        larger.append(begin_ + start, count);
        if (count == large_page_size) {
            discard_characters(begin_ + start, count);
        }
    }
    storage_.swap(larger);
}

} // namespace keel::inline KEEL_ABI::detail
