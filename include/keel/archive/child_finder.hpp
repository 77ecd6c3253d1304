#pragma once

#include <keel/archive/owned_objects.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/vector.hpp>
#include <keel/match/report_builder.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Lets a load fill the objects that constructors made, in place of replacing them. Connections,
/// plain pointers and defaults that a constructor set up then stay right.
///
/// When an object or the root value has been constructed, this lists its "children": the objects
/// that it alone owns, at any depth. It is their "maker". If a handle in the file is about to
/// replace a handle to a child of the same class, the child is "adopted" as the file's object.
///
/// The file's object may exist already, because something mentioned it earlier. Then the child is
/// "claimed" for it, and the loader reads the message again, making the maker first.
class child_finder final : public decoder::child_source {
public:
    child_finder(const catalog& types, decoder& in, report_builder& report) noexcept
        : types_(types), in_(in), report_(report) {}

    /// Called before the first attempt to read a message.
    void begin_message() noexcept {
        claims_.clear();
        attempts_ = 0;
        has_new_claims_ = false;
    }

    /// Called when the records have been read, or have failed. It releases the children, and
    /// returns whether another attempt would adopt more of them.
    bool end_attempt() noexcept {
        if (!children_.empty()) {
            release_children();
        }
        ++attempts_;
        return detail::exchange(has_new_claims_, false);
    }

    /// Gives up the handles to the children, which frees those that were not adopted.
    KEEL_NOINLINE KEEL_API void release_children() noexcept;

    KEEL_NOINLINE KEEL_API bool create(decoder::entry& place) override;
    KEEL_COLD KEEL_API void meet_root(part root) override;
    KEEL_COLD KEEL_API void offer(decoder::entry& found, any_object& made) override;

    /// Drops what it remembers of types, which may have been a plugin's.
    void forget_types() { finder_.forget_types(); }

    /// Called after a file, if another may follow.
    void end_file() noexcept {
        finder_.end_file();
        for (; !unwatched_.empty(); unwatched_.pop_back()) {
            in_.classes[unwatched_.back()].is_watched = true;
        }
        has_earlier_files_ = true;
    }

    /// For copies. If a class's constructor takes no services and has made no handle, the class is
    /// not looked at in later files either. That ends if a handle turns up that was not listed.
    void remember_classes() noexcept { remembers_classes_ = true; }

private:
    /// An object that a constructor made, and that the load may adopt.
    struct child {
        object_ptr target;
        /// The number of its maker, and its position among that one's children.
        std::size_t maker;
        std::size_t position;
        /// 1 if the maker owns it directly, 2 if such a child does, and so on.
        std::size_t level;
        /// It has been adopted or claimed, or may not be.
        bool is_taken = false;
    };

    /// Says which child one of the file's objects is to be in the next attempt.
    struct claim {
        bool is_set = false;
        std::size_t maker = 0;
        std::size_t position = 0;
    };

    /// An object that a new one has a handle to, and that may be its child.
    struct candidate {
        object_ptr target;
        /// How many members hold a `ref` to it, and how many a `weak`.
        std::size_t members = 0;
        std::size_t weak_members = 0;
        /// A getter or a codec gave a `ref` to it.
        bool is_computed = false;
        bool is_child = false;
        /// For a child: the index of the child that owns it, or its own if the maker does.
        std::size_t owner = 0;
    };

    /// As a maker's number, it stands for the root value.
    static constexpr std::size_t root_id = 0;
    /// Each attempt settles one more level of children that are mentioned before their makers. So
    /// the constructors' levels bound the attempts, whatever the file says. These come on top.
    static constexpr std::size_t spare_attempts = 4;

    [[nodiscard]] inline std::size_t id_of(const decoder::entry& place) const noexcept;
    [[nodiscard]] inline claim claim_of(std::size_t id) const noexcept;
    [[nodiscard]] inline bool is_class_of(const decoder::entry& place,
                                          const any_object& made) const;

    inline static void adopt(decoder::entry& place, any_object& made, child* listed) noexcept;
    KEEL_COLD inline void add_claim(decoder::entry& place, child& listed);

    /// Undoes `remember_classes`, and asks for another attempt if it may have hidden a child.
    KEEL_COLD inline void forget_classes() noexcept;

    /// Constructs the maker early, and adopts the claimed child. If the maker has no such child
    /// this time, `place` stays empty.
    KEEL_COLD inline bool adopt_claimed(decoder::entry& place, const claim& wanted);

    /// Constructs an object and lists its children. If it has none, its class is assumed never to
    /// make any, and is not looked at again.
    KEEL_NOINLINE inline bool construct(decoder::entry& place);

    /// Lists the children of `maker`, or of the root value if that is null, given the handles in
    /// it. It returns whether there are any.
    KEEL_COLD inline bool list_children(std::size_t id, const any_object* maker,
                                        vector<owning_edge> edges);

    /// Adds the handles to the counts of their candidates, and returns the candidate of each.
    KEEL_COLD inline static vector<std::size_t>
    count_handles(vector<owning_edge>& edges, vector<candidate>& candidates, address_map& numbers);

    /// Whether every `ref` to it has been found, so that it is not a global that all instances
    /// share. A getter may give a global that no member holds, so there it must also be connected.
    [[nodiscard]] inline bool is_owned_alone(const candidate& each, const any_object* maker) const;

    /// Whether it has more weak handles than the `known` ones, so that a cache may give it to the
    /// next constructor too. An object with connections is assumed to be its maker's own.
    [[nodiscard]] inline bool may_be_cached(any_object& target, std::size_t known) const;

    const catalog& types_;
    decoder& in_;
    report_builder& report_;
    owned_finder finder_{types_, owned_finder::for_counting{}};
    vector<child> children_;
    /// Indices into `children_`, plus one: of each child, and of each maker's first child. The root
    /// value goes by the address of this finder.
    address_map child_numbers_;
    address_map first_children_;
    /// By the number of the file's object.
    vector<claim> claims_;
    std::size_t attempts_ = 0;
    /// The highest `level` that any child has had.
    std::size_t levels_ = 0;
    bool has_new_claims_ = false;
    /// The classes that are not watched for the rest of this file, and are again in the next.
    vector<std::uint32_t> unwatched_;
    bool remembers_classes_ = false;
    bool has_earlier_files_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/child_finder.ipp>
#endif
