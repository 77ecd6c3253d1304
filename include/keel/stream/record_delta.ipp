#pragma once

#include <keel/stream/record_delta.hpp>

#include <keel/core/hash.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/byte_text.hpp>

#include <bit>
#include <cstring>

namespace keel::inline KEEL_ABI::detail {

/// The low bits of the varint that says how many new bytes a step has.
inline constexpr std::uint64_t step_is_last = 1;
inline constexpr std::uint64_t step_has_jump = 2;
inline constexpr unsigned step_flag_bits = 2;

/// Writes the steps of one delta. At each byte that differs, it looks for the nearest place from
/// which the old bytes can be copied again.
class delta_writer {
public:
    /// Finding a run anywhere in the old bytes needs this many of its bytes.
    static constexpr std::size_t window = sizeof(std::uint64_t);

    delta_writer(std::string_view before, std::string_view after) noexcept
        : before_(before), after_(after) {}

    /// Lets `write` find runs that have moved by any distance. Without it, a run must be where the
    /// last one leads, or as far from the end as it was.
    void index_old_bytes() {
        constexpr std::size_t most_places = std::size_t{1} << 22U;
        places_.resize(std::bit_ceil(before_.size() < most_places ? before_.size() : most_places));
        shift_ = 64 - static_cast<unsigned>(std::countr_zero(places_.size()));
        for (std::size_t end = before_.size(); end >= window; --end) {
            places_[slot_of(&before_[end - window])] = end - window;
        }
    }

    void write(binary_writer& out) {
        copiable_ = before_.size();
        run copied{0, 0, length_at(0, 0)};
        for (bool is_last = false; !is_last;) {
            copiable_ -= copied.size;
            const std::size_t old_end = copied.from + copied.size;
            const std::size_t new_end = copied.to + copied.size;
            const run next = find_run(old_end, new_end);
            const std::size_t added = next.to - new_end;
            const auto jump =
                static_cast<std::int64_t>(next.from) - static_cast<std::int64_t>(old_end + added);
            is_last =
                next.from + next.size == before_.size() && next.to + next.size == after_.size();
            out.put_varint(copied.size);
            out.put_varint((std::uint64_t{added} << step_flag_bits) |
                           (jump != 0 ? step_has_jump : 0) | (is_last ? step_is_last : 0));
            out.put_bytes(after_.data() + new_end, added);
            if (jump != 0) {
                out.put_signed_varint(jump);
            }
            copied = next;
        }
    }

private:
    /// Bytes that both records have. `from` is their old offset, and `to` their new one.
    struct run {
        std::size_t from;
        std::size_t to;
        std::size_t size;
    };

    [[nodiscard]] std::size_t slot_of(const char* bytes) const noexcept {
        const auto number = load_number<std::uint64_t>(reinterpret_cast<const std::byte*>(bytes));
        return static_cast<std::size_t>((number * golden_ratio) >> shift_);
    }

    [[nodiscard]] std::size_t length_at(std::size_t from, std::size_t to) const noexcept {
        std::size_t most = from < before_.size() ? before_.size() - from : 0;
        most = most < after_.size() - to ? most : after_.size() - to;
        most = most < copiable_ ? most : copiable_;
        std::size_t size = 0;
        while (size + window <= most &&
               std::memcmp(&before_[from + size], &after_[to + size], window) == 0) {
            size += window;
        }
        while (size < most && before_[from + size] == after_[to + size]) {
            ++size;
        }
        return size;
    }

    /// The first run from `new_end` on that is worth a step. If there is none, it gives the empty
    /// run at the end of both records.
    [[nodiscard]] run find_run(std::size_t old_end, std::size_t new_end) const noexcept {
        constexpr std::size_t step_size = 2;
        constexpr std::size_t jump_size = 4;
        for (std::size_t to = new_end; to < after_.size(); ++to) {
            const std::size_t in_step = old_end + (to - new_end);
            run best{in_step, to, length_at(in_step, to)};
            const std::size_t rest = after_.size() - to;
            const bool is_indexed = !places_.empty() && rest >= window;
            for (const std::size_t from : {rest <= before_.size() ? before_.size() - rest : in_step,
                                           is_indexed ? places_[slot_of(&after_[to])] : in_step}) {
                if (const std::size_t size = from != in_step ? length_at(from, to) : 0;
                    size > best.size + jump_size) {
                    best = {from, to, size};
                }
            }
            if (best.size > step_size ||
                (best.size == rest && best.from + rest == before_.size())) {
                return best;
            }
        }
        return {before_.size(), after_.size(), 0};
    }

    std::string_view before_;
    std::string_view after_;
    /// How many more bytes may be copied. A delta copies no more than the old record has.
    std::size_t copiable_ = 0;
    /// For each hash of a window, the first old offset that has it.
    vector<std::size_t> places_;
    unsigned shift_ = 0;
};

void write_delta(binary_writer& out, std::string_view before, std::string_view after) {
    constexpr std::size_t short_enough = 48;
    const std::size_t start = out.buffer().size();
    delta_writer steps{before, after};
    steps.write(out);
    if (out.buffer().size() - start <= short_enough || before.size() <= short_enough) {
        return;
    }
    binary_writer other;
    steps.index_old_bytes();
    steps.write(other);
    if (other.buffer().size() < out.buffer().size() - start) {
        out.buffer().shorten(start);
        out.put_bytes(other.buffer().data(), other.buffer().size());
    }
}

bool read_delta(binary_reader& in, std::string_view before, std::string& after) {
    std::uint64_t from = 0;
    std::uint64_t copiable = before.size();
    const auto copy = [&](std::uint64_t size) {
        if (from > before.size() || size > before.size() - from || size > copiable) {
            return in.fail_damaged("a change copies bytes that its object did not have");
        }
        after += before.substr(static_cast<std::size_t>(from), static_cast<std::size_t>(size));
        from += size;
        copiable -= size;
        return true;
    };
    for (std::uint64_t head = 0; (head & step_is_last) == 0;) {
        std::uint64_t copied = 0;
        std::int64_t jump = 0;
        const std::byte* bytes = nullptr;
        if (!in.get_varint(copied) || !copy(copied) || !in.get_varint(head)) {
            return false;
        }
        const std::uint64_t added = head >> step_flag_bits;
        if (!in.take(added <= in.remaining() ? static_cast<std::size_t>(added) : ~std::size_t{0},
                     bytes)) {
            return false;
        }
        after += chars_between(bytes, in.position());
        if ((head & step_has_jump) != 0 && !in.get_signed_varint(jump)) {
            return false;
        }
        from += added + static_cast<std::uint64_t>(jump);
    }
    return copy(before.size() - from);
}

} // namespace keel::inline KEEL_ABI::detail
