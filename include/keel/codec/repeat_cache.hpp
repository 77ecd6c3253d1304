#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The numbers of the objects that a large save meets again and again, such as materials. It is
/// small enough to stay in the processor's cache, which neither those objects nor the save's
/// `address_map` do. An address has one place in it, and replaces whatever was there.
class repeat_cache {
public:
    /// Zero if it does not have the address.
    [[nodiscard]] std::uint32_t find(const void* address) const noexcept {
        if (entries_.empty()) {
            return 0;
        }
        const entry& found = entries_[place_of(address)];
        return found.address == address ? found.number : 0;
    }

    void add(const void* address, std::uint32_t number) {
        if (entries_.empty()) [[unlikely]] {
            // A small save would spend more on making the table than it gains.
            if (++early_repeats_ < size / 2) {
                return;
            }
            entries_.resize(size);
        }
        entries_[place_of(address)] = {address, number};
    }

    void clear() noexcept {
        entries_.clear();
        early_repeats_ = 0;
    }

private:
    struct entry {
        const void* address = nullptr;
        std::uint32_t number = 0;
    };

    static constexpr unsigned place_bits = 12;
    static constexpr std::size_t size = std::size_t{1} << place_bits;

    static std::size_t place_of(const void* address) noexcept {
        return address_map::spread(address, 64 - place_bits);
    }

    vector<entry> entries_;
    std::size_t early_repeats_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail
