#pragma once

#include <keel/pack/index.hpp>

#include <keel/core/sort.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/text.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/format/crc32c.hpp>
#include <keel/format/frame.hpp>
#include <keel/pack/compression.hpp>
#include <keel/pack/key_rules.hpp>

#include <bit>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The part of a key's hash that its slot holds, in the bits outside `mask`.
constexpr std::uint32_t hash_mark(std::uint64_t hash, std::uint32_t mask) noexcept {
    return static_cast<std::uint32_t>(hash >> 32U) & ~mask;
}

error damaged_pack(std::uint64_t offset, std::string_view reason) {
    error failure = make_error(errc::damaged, {"the pack is damaged: ", reason});
    failure.set_offset(offset);
    return failure;
}

result<void> check_pack_preamble(std::span<const std::byte> start) {
    const std::string_view text{reinterpret_cast<const char*>(start.data()), start.size()};
    if (text.empty() || !(text.starts_with(pack_signature) || pack_signature.starts_with(text))) {
        if (text.starts_with(pack_mark)) {
            return damaged_pack(pack_mark.size(), "its line ends were changed as if it were text; "
                                                  "copy it, and mark it in git, as binary");
        }
        return error{errc::foreign_file, "this is not a keel pack: it lacks a pack's signature"};
    }
    if (start.size() < preamble_size) {
        return damaged_pack(start.size(), "it is cut short");
    }
    if (const auto version = load_number<std::uint32_t>(&start[pack_signature.size()]);
        version != pack_version) {
        return make_error(errc::newer_format,
                          {"the pack has version ", version, " and this keel reads ", pack_version,
                           "; update the program"});
    }
    return {};
}

result<void> read_pack_trailer(std::span<const std::byte> bytes, std::uint64_t offset,
                               pack_trailer& trailer) {
    constexpr std::size_t covered = sizeof(std::uint64_t) + checksum_size;
    const auto size = load_number<std::uint64_t>(bytes.data());
    if (!std::string_view{reinterpret_cast<const char*>(bytes.data()), bytes.size()}.ends_with(
            pack_signature) ||
        load_number<std::uint32_t>(&bytes[covered]) != crc32c(bytes.first(covered)) ||
        size > offset - preamble_size) {
        return damaged_pack(offset, "it is cut short, or its end was changed");
    }
    trailer = {offset - size, size, load_number<std::uint32_t>(&bytes[sizeof(size)])};
    return {};
}

byte_buffer write_pack_index(slice<const pack_entry> entries) {
    binary_writer out;
    out.put_varint(entries.size());
    for (const pack_entry& each : entries) {
        out.put_string(each.key);
        out.put_varint(each.offset);
        out.put_varint(each.stored_size);
        out.put_varint(each.size);
        out.put(each.method);
        out.put(each.checksum);
    }
    const auto is_before = [&](std::size_t left, std::size_t right) {
        return entries[left].key < entries[right].key;
    };
    for (const std::size_t number : sorted_indices(entries.size(), is_before)) {
        out.put_varint(number);
    }
    const std::size_t size = out.buffer().size();
    const std::uint32_t checksum = crc32c(span_of(out.buffer()));
    out.put(std::uint64_t{size});
    out.put(checksum);
    out.put(crc32c({out.buffer().data() + size, out.buffer().size() - size}));
    out.put_bytes(pack_signature.data(), pack_signature.size());
    return std::move(out.buffer());
}

result<void> pack_index::read(byte_buffer bytes, const pack_trailer& trailer) {
    bytes_ = std::move(bytes);
    const std::uint64_t offset = trailer.index_offset;
    if (crc32c(span_of(bytes_)) != trailer.index_checksum) {
        return damaged_pack(offset, "its index does not match its checksum");
    }
    binary_reader in{{span_of(bytes_), offset}};
    if (!read_entries(in, offset) || !read_order(in) ||
        !(in.remaining() == 0 || in.fail_damaged("bytes follow its index"))) {
        return in.failure();
    }
    fill_hash_table();
    return {};
}

const pack_entry* pack_index::find(std::string_view key) const noexcept {
    const std::uint64_t hash = hash_text(key);
    const auto mask = static_cast<std::uint32_t>(hash_table_.size() - 1);
    for (std::size_t probe = 0; probe < most_probes && !hash_table_.empty(); ++probe) {
        const slot found = hash_table_[static_cast<std::size_t>((hash + probe) & mask)];
        if (found.marked_number == 0) {
            return nullptr;
        }
        if ((found.marked_number & ~mask) == hash_mark(hash, mask)) {
            const pack_entry& entry = entries[(found.marked_number & mask) - 1];
            const auto* const text =
                reinterpret_cast<const char*>(bytes_.data()) + found.key_offset;
            if (entry.key.size() == key.size() && std::string_view{text, key.size()} == key) {
                return &entry;
            }
        }
    }
    return find_in_order(key);
}

const pack_entry* pack_index::find_in_order(std::string_view key) const noexcept {
    std::size_t first = 0;
    for (std::size_t last = order.size(); first != last;) {
        if (const std::size_t middle = first + ((last - first) / 2);
            entries[order[middle]].key < key) {
            first = middle + 1;
        } else {
            last = middle;
        }
    }
    const pack_entry* const found = first == order.size() ? nullptr : &entries[order[first]];
    return found != nullptr && found->key == key ? found : nullptr;
}

void pack_index::fill_hash_table() {
    if (bytes_.size() >= UINT32_MAX) {
        return;
    }
    hash_table_.resize(std::bit_ceil(entries.size() + (entries.size() / 2) + 1));
    const auto mask = static_cast<std::uint32_t>(hash_table_.size() - 1);
    for (std::uint32_t number = 0; number < entries.size(); ++number) {
        const std::uint64_t hash = hash_text(entries[number].key);
        for (std::size_t probe = 0; probe < most_probes; ++probe) {
            if (slot& place = hash_table_[static_cast<std::size_t>((hash + probe) & mask)];
                place.marked_number == 0) {
                const auto* const text =
                    reinterpret_cast<const std::byte*>(entries[number].key.data());
                place = {hash_mark(hash, mask) | (number + 1),
                         static_cast<std::uint32_t>(text - bytes_.data())};
                break;
            }
        }
    }
}

bool pack_index::read_entries(binary_reader& in, std::uint64_t data_end) {
    constexpr std::size_t smallest_entry = 11; // in bytes of the index
    std::size_t count = 0;
    if (!in.get_count(count, smallest_entry)) {
        return false;
    }
    entries.resize(count);
    std::uint64_t end = preamble_size;
    for (pack_entry& each : entries) {
        if (!in.get_string(each.key) || !in.get_varint(each.offset) ||
            !in.get_varint(each.stored_size) || !in.get_varint(each.size) || !in.get(each.method) ||
            !in.get(each.checksum)) {
            return false;
        }
        std::string_view fault = fault_of_key(each.key);
        if (each.offset < end || each.offset > data_end ||
            each.stored_size > data_end - each.offset) {
            fault = "it lies over another, or outside the pack";
        } else if (each.method == 0 ? each.size != each.stored_size
                                    : each.size / greatest_ratio >= each.stored_size) {
            fault = "its sizes do not agree";
        }
        if (!fault.empty()) {
            return in.fail(errc::damaged, concatenate({"the pack is damaged: the entry \"",
                                                       each.key.substr(0, longest_key),
                                                       "\" cannot be one: ", fault}));
        }
        end = each.offset + each.stored_size;
    }
    return true;
}

bool pack_index::read_order(binary_reader& in) {
    order.resize(entries.size());
    // Keys that strictly ascend are distinct, so this also proves that each entry is there once.
    for (std::size_t index = 0; index < order.size(); ++index) {
        if (!in.get_index(order[index], entries.size()) ||
            !(index == 0 || entries[order[index - 1]].key < entries[order[index]].key ||
              in.fail_damaged("its keys are out of order"))) {
            return false;
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
