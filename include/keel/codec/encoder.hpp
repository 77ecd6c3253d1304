#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/history.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/progress.hpp>
#include <keel/codec/repeat_cache.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/link_state.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/weak.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace keel::inline KEEL_ABI::detail {

/// An object's number in one file or stream. Zero is no object.
using object_id = std::uint32_t;

/// Where an asset's key lies in the bytes. If they stay in memory, it may be a link's address.
struct written_asset {
    std::size_t offset;
    std::size_t size;
    /// If the bytes stay in memory: a block that holds the asset's handle.
    array_ptr handle;
    link_ptr link = {};
};

class encoder;

/// Writes what tells one object from another, to sort a container whose keys are handles.
class object_describer {
public:
    /// Writes its persistent id. False if it has none.
    virtual bool write_id(encoder& out, const any_object& source) = 0;
    /// Writes its class and its fields.
    virtual void describe(encoder& out, const any_object& source) = 0;

protected:
    ~object_describer() = default;
};

/// The state of one save. It numbers objects and shared arrays as handles mention them, and keeps a
/// worklist of the objects whose fields are still to be written.
class encoder : public codec_output {
public:
    /// Starts with `purpose::file`.
    KEEL_NOINLINE KEEL_API explicit encoder(nesting limit) noexcept;
    KEEL_API encoder(encoder&& other) noexcept;
    KEEL_API encoder& operator=(encoder&& other) noexcept;
    KEEL_NOINLINE KEEL_API virtual ~encoder();

    /// The encoder behind what a codec was given.
    static encoder& of(codec_output& out) noexcept { return static_cast<encoder&>(out); }

    /// Makes it as it was when new, except that its buffer and its lists keep their memory.
    void restart(nesting limit) noexcept {
        release_handles();
        buffer().shorten(0);
        failure.reset();
        depth = limit;
        memory = 0;
        has_negative_character = may_be_refused = needs_context = passes_assets = false;
        has_link = false;
        use_ = purpose::file;
        origin_ = origin::member;
        next_report_ = ~std::size_t{0};
        maps_all_ = false;
        past_ = nullptr;
        layout = nullptr;
    }

    /// Forgets the objects, arrays and assets that were written, and releases those that it held.
    void release_handles() noexcept {
        if ((objects_.size() | unresolved_.size() | arrays_.size() | assets_.size()) != 0 ||
            shared_values.get() != nullptr) {
            clear_lists();
        }
    }

    /// Chooses `purpose::stream`. `past` must outlive the encoder.
    void continue_stream(history& past) noexcept {
        use_ = purpose::stream;
        maps_all_ = true;
        past_ = &past;
        ++past.round;
        find_or_send_ = &encoder::find_or_send;
    }

    /// Null unless it continues a stream.
    [[nodiscard]] history* past() const noexcept { return past_; }

    /// Chooses `purpose::copy`. What the clone shares is listed in `objects()` and `arrays()`.
    void make_copy() noexcept { use_ = purpose::copy; }

    /// Chooses `purpose::transfer`. Every handle is written as a place in `objects()` or
    /// `arrays()`.
    void pass_handles() noexcept {
        use_ = purpose::transfer;
        origin_ = origin::function;
    }

    void set_listener(progress_listener listener) noexcept {
        listener_ = listener;
        next_report_ = listener ? 0 : next_report_;
    }

    KEEL_NOINLINE KEEL_API void put_ref(any_object* target) override;
    KEEL_NOINLINE KEEL_API void put_weak(const weak_ptr& handle) override;
    KEEL_NOINLINE KEEL_API void note_link(link_state& target, std::size_t size) override;
    KEEL_NOINLINE KEEL_API bool begin_array(const known_array& known, bool has_handles) override;

    [[nodiscard]] bool has_pending() const noexcept { return !pending_.empty(); }

    /// Takes an object off the worklist, and returns its place in `objects()`. The last one to be
    /// mentioned comes first, while it is still in the processor's cache.
    [[nodiscard]] std::size_t take_pending() noexcept {
        const std::size_t place = pending_.back() - 1;
        pending_.pop_back();
        // Those of a long list have left the cache again.
        if (constexpr std::size_t ahead = 8; pending_.size() >= ahead) {
            prefetch(objects_[pending_[pending_.size() - ahead] - 1]);
        }
        return place;
    }

    /// Fills in the ids of weak handles that were written before their objects. Call it last.
    void finish_weak_handles() {
        if (!unresolved_.empty()) {
            resolve_weak_handles();
        }
    }

    /// Whether some weak handle was written before its object, or leads out of the graph.
    [[nodiscard]] bool has_late_handles() const noexcept { return !unresolved_.empty(); }

    /// The target of each weak handle that leads to a living object outside the graph.
    [[nodiscard]] KEEL_API vector<side_block*> outside_weak_handles() const;

    /// The id for a weak handle or a wire, once every object is written. If the target is outside
    /// the graph it is zero, except in a clone or a snapshot, which goes on pointing to the same
    /// object.
    KEEL_API object_id id_of_target(side_block& block);

    /// Every object that is new to the reader, in the order of first mention.
    [[nodiscard]] slice<const any_object* const> objects() const noexcept {
        return {objects_.data(), objects_.size()};
    }

    /// The id of `objects()[place]`.
    [[nodiscard]] object_id id_at(std::size_t place) const noexcept {
        return past_ == nullptr ? static_cast<object_id>(place + 1)
                                : past_->objects.added_at(place);
    }

    /// The shared arrays, by number. Only those that the reader shares have an element type.
    [[nodiscard]] const vector<known_array>& arrays() const noexcept { return arrays_; }

    /// The assets' keys, by ascending offset.
    [[nodiscard]] slice<const written_asset> assets() const noexcept {
        return {assets_.data(), assets_.size()};
    }

    /// The number that an object has in the map, or an array has been given. Zero if it has none.
    [[nodiscard]] KEEL_API object_id mapped_id(const any_object& target) const noexcept;
    [[nodiscard]] KEEL_API std::uint32_t number_of(const array_ptr& array) const noexcept;

    /// The first failure, if there has been one.
    std::optional<error> failure;
    object_describer* describer = nullptr;
    /// Whether a link or a wire between files has been written.
    bool has_link = false;
    /// The table of `put_shared_value`, once that has been called.
    array_ptr shared_values;

private:
    /// A weak handle whose object had no id when it was written.
    struct unresolved_weak {
        std::size_t offset;
        weak_ptr handle;
    };

    KEEL_NOINLINE KEEL_API void note_asset(std::size_t key_size, const array_ptr& handle) override;
    KEEL_NOINLINE KEEL_API void note_array(const known_array& known) override;
    KEEL_COLD KEEL_API void note_failure(const error& cause) override;
    KEEL_COLD KEEL_API bool report() override;

    KEEL_NOINLINE KEEL_API void clear_lists() noexcept;
    KEEL_API void resolve_weak_handles();

    inline object_id add(const any_object& target);
    inline object_id find_or_add(any_object& target);
    KEEL_NOINLINE KEEL_API object_id find_or_send(any_object& target);
    [[nodiscard]] inline object_id find(const side_block& block) const noexcept;
    inline void prepare_map();
    KEEL_NOINLINE inline void map_all();
    KEEL_NOINLINE KEEL_API std::uint32_t add_array(const known_array& known);

    vector<const any_object*> objects_;
    vector<object_id> pending_;
    /// The ids of the objects that may be met twice. With `maps_all_`, that is every object.
    address_map ids_;
    repeat_cache repeats_;
    bool maps_all_ = false;
    /// Keeps alive the objects that no member may own.
    vector<object_ptr> held_;
    vector<unresolved_weak> unresolved_;
    /// The last weak handle that had an id, since siblings often name one parent in turn.
    const side_block* last_weak_ = nullptr;
    object_id last_weak_id_ = 0;
    address_map array_numbers_;
    vector<known_array> arrays_;
    vector<written_asset> assets_;
    /// In a stream, this takes the place of `ids_` and `array_numbers_`.
    history* past_ = nullptr;
    /// It is a pointer so that only programs with streams contain its code.
    object_id (encoder::*find_or_send_)(any_object& target) = nullptr;
    progress_listener listener_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/encoder.ipp>
#endif
