#pragma once

#include <keel/stream/reader.hpp>

#include <keel/archive/loader.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/assertion.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/frame.hpp>
#include <keel/stream/change_receiver.hpp>

#include <bit>
#include <cstddef>

namespace keel::inline KEEL_ABI {

/// Collects the bytes of each message from the source, and gives whole messages to the loader.
class reader::state {
public:
    state(const catalog& types, byte_source& from, load_options options)
        : types_(types), options_(std::move(options)),
          loader_(*types_, options_, detail::loader::scope::stream),
          source_(keel_watch_source(from)) {}

    /// Runs the code of the module that constructed the reader, whichever module calls. So nothing
    /// in the state comes to have the vtable of a plugin that only reads a message.
    result<void> read(const detail::root_target& root) { return (this->*read_)(root); }

    /// The source, if the reader has taken it over.
    detail::box<byte_source> owned_source;

private:
    /// The buffer grows by at least this many bytes, and a larger one is not kept between messages.
    static constexpr std::size_t small_buffer = std::size_t{1} << 16U;

    inline result<void> read_here(const detail::root_target& root);

    /// Reads from the source until `received_` has `size` bytes. The buffer grows only as bytes
    /// arrive, so a false size in a header cannot make it take much memory.
    inline result<void> receive(std::size_t size);

    /// Makes room for more of a message of this size, and gives where that room ends. Zero if
    /// there is no memory.
    KEEL_NOINLINE inline std::size_t make_room(std::size_t size);

    /// Checks a stream's first bytes, and gives the error if fewer than `size` have come.
    KEEL_NOINLINE inline result<void> check_received(std::size_t size) const;

    decltype(&state::read_here) read_ = &state::read_here;
    detail::shared_catalog types_;
    load_options options_;
    detail::loader loader_;
    detail::change_receiver changes_{loader_};
    detail::receiver_watch<byte_source> source_;
    detail::stream_position position_;
    /// As much of the next message as has come.
    byte_buffer received_;
    /// How many bytes it is known to have room for.
    std::size_t room_ = 0;
    bool is_reading_ = false;
};

result<void> reader::state::read_here(const detail::root_target& root) {
    detail::expects(!is_reading_, "keel: a reader was asked to read from inside its own "
                                  "read; wait until that returns");
    is_reading_ = true;
    struct guard {
        state& self;
        bool is_half_read = false;
        ~guard() {
            if (is_half_read) [[unlikely]] {
                self.changes_.roll_back();
            }
            self.is_reading_ = false;
        }
    } ending{*this};
    detail::clear_report(options_);
    if (result<void> begun = receive(position_.header()); !begun) {
        return begun;
    }
    const result<detail::frame_header> header =
        detail::read_header(detail::span_of(received_), position_);
    if (!header) {
        return header.error();
    }
    if (!detail::is_allowed_size(header->size, options_.limits.size)) {
        return detail::too_large(header->size, options_.limits.size);
    }
    if (result<void> whole = receive(static_cast<std::size_t>(header->size)); !whole) {
        return whole;
    }
    const result<detail::frame> message =
        detail::open_message(detail::span_of(received_), *header, position_);
    if (!message) {
        return message.error();
    }
    ending.is_half_read = true;
    changes_.is_skipping = root.type == nullptr;
    result<void> loaded = loader_.read(*message, root);
    if (loaded) {
        ending.is_half_read = false;
        position_ = message->next;
        if (received_.size() > small_buffer) {
            received_ = {};
            room_ = 0;
        }
        received_.shorten(0);
        changes_.commit();
    }
    return loaded;
}

std::size_t reader::state::make_room(std::size_t size) {
    const std::size_t grown =
        received_.size() < size / 4 ? std::bit_ceil(received_.size() + small_buffer) : size;
    const std::size_t end = grown < size ? grown : size;
    if (!received_.try_reserve(end)) {
        return 0;
    }
    room_ = end > room_ ? end : room_;
    return end;
}

result<void> reader::state::receive(std::size_t size) {
    while (received_.size() < size) {
        const std::size_t end = size <= room_ ? size : make_room(size);
        if (end == 0) {
            return detail::make_error(errc::limit_exceeded, {"there is no memory for the message"});
        }
        byte_source* const source = source_.lock();
        if (source == nullptr) {
            return detail::make_error(
                errc::io_failed,
                {"the reader's source has been destroyed; keep it for as long as the reader"});
        }
        const std::size_t wanted = end - received_.size();
        const result<std::size_t> got = source->read({received_.end(), wanted});
        if (!got) {
            return got.error();
        }
        if (*got == 0) {
            return check_received(size);
        }
        detail::expects(*got <= wanted, "keel: a source gave more bytes than it had room for");
        static_cast<void>(received_.extend(*got));
    }
    return position_.offset == 0 ? check_received(size) : result<void>{};
}

result<void> reader::state::check_received(std::size_t size) const {
    result<void> is_ours = position_.offset == 0
                               ? detail::check_signature(detail::span_of(received_))
                               : result<void>{};
    if (!is_ours || received_.size() >= size) {
        return is_ours;
    }
    if (received_.empty()) {
        return error{errc::no_message, "there is no message"};
    }
    error partial = detail::make_error(
        errc::partial_message, {"only ", received_.size(), " bytes of a message have come"});
    partial.set_offset(position_.offset);
    return partial;
}

reader::reader(const catalog& types, byte_source& from, load_options options) {
    detail::run_hiding_cold_calls(
        [&] { state_ = decltype(state_){new state{types, from, std::move(options)}}; });
    state_.pin(detail::this_module);
}

reader::reader(const catalog& types, detail::box<byte_source> owned, load_options options,
               detail::code_module& home)
    : reader(types, *owned, std::move(options)) {
    state_->owned_source = std::move(owned);
    state_.pin(home);
}

reader::reader(reader&& other) noexcept = default;

// These two are not inlined, to hide the loader's cold destructor from the user's code. GCC warns
// if such a function is defaulted.
reader& reader::operator=(reader&& other) noexcept {
    state_ = std::move(other.state_);
    return *this;
}

reader::~reader() {} // NOLINT(modernize-use-equals-default)

result<void> reader::skip() {
    return state_->read({});
}

result<void> reader::read_message(const detail::root_target& root) {
    return state_->read(root);
}

} // namespace keel::inline KEEL_ABI
