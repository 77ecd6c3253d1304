#pragma once

#include <keel/core/config.hpp>
#include <keel/document/graph.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/datum_view.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/inspect/cursor_view.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Where a cursor starts in a document: at an object, or else at a value that never moves.
class document_source final : public cursor_source {
public:
    document_source(graph_ptr owner, any_object* start, datum_view value) noexcept
        : graph(static_cast<graph_ptr&&>(owner)), object(start), item(value) {}

    KEEL_API result<void> follow(cursor_steps steps, cursor_use purpose,
                                 view_user use) const override;

    graph_ptr graph;
    any_object* object;
    datum_view item;
};

/// The `cursor_view` of a document's object or value.
class document_view final : public cursor_view {
public:
    explicit document_view(const document_source& start) noexcept
        : graph_(start.graph), object_(start.object), item_(start.item) {}

    /// Goes on to a part. False, with nothing changed, if there is none.
    inline bool take_step(const cursor_step& step);

    /// Why `take_step` has given false.
    [[nodiscard]] KEEL_COLD inline error missing(const cursor_step& step);

    [[nodiscard]] KEEL_API type_code code() const noexcept override;
    [[nodiscard]] KEEL_API std::string type_name() const override;
    [[nodiscard]] KEEL_API std::string_view name() const noexcept override;
    [[nodiscard]] KEEL_API bool has_keys() const noexcept override;
    [[nodiscard]] KEEL_API bool has_unique_keys() const noexcept override;
    [[nodiscard]] KEEL_API bool is_resizable() override;
    KEEL_API result<void> check_writable() override;
    [[nodiscard]] KEEL_API bool can_own() const override;
    [[nodiscard]] KEEL_API std::vector<enumerator_info> enumerators() const override;
    [[nodiscard]] KEEL_API std::vector<std::string_view> alternatives() const override;
    KEEL_API result<std::size_t> size() override;
    KEEL_API std::string_view name_at(std::size_t index) override;
    KEEL_API cursor_step step_to(std::size_t index) override;
    KEEL_API cursor_step step_to_field(std::string_view name) override;
    KEEL_API result<cursor_step> step_to_entry(const value& key) override;
    KEEL_API result<value> get(const shape* wanted) override;
    KEEL_API result<void> keys(std::size_t first, std::size_t count, compound& copies) override;
    [[nodiscard]] KEEL_API any_object* object() const noexcept override;
    [[nodiscard]] KEEL_API bool is_a(std::string_view class_name) const override;
    KEEL_API result<cursor_path> target() override;
    [[nodiscard]] KEEL_API std::vector<std::string_view> classes() const override;
    KEEL_API result<void> point_at(const cursor_root* object) override;
    KEEL_API result<void> create(std::string_view class_name, cursor_path& made) override;
    KEEL_API result<void> set(const value& given) override;
    KEEL_API result<cursor_step> insert(std::size_t index, const value* key,
                                        const value* given) override;
    KEEL_API result<void> erase(std::size_t index) override;
    KEEL_API result<void> erase_entry(const cursor_step& entry) override;
    KEEL_API result<void> move(std::size_t from, std::size_t to) override;
    KEEL_API result<void> choose(std::size_t index) override;
    [[nodiscard]] KEEL_API std::array<std::uintptr_t, 3> position() const noexcept override;

private:
    [[nodiscard]] inline std::size_t count() const;

    /// A field, an element, or the value of a map's entry. The index must be valid.
    [[nodiscard]] inline datum_view child(std::size_t index) const;

    /// The index of the entry that a step names, or `count()`.
    [[nodiscard]] inline std::size_t find_entry(const cursor_step& step) const;

    inline void aim_at(any_object* object) const;

    const graph_ptr& graph_;
    /// Null unless this is the object itself.
    any_object* object_;
    datum_view item_;
    std::string_view name_;
};

/// The path of a cursor to one of a document's objects.
KEEL_API cursor_path path_in(const graph_ptr& graph, any_object& object);

/// The same for its root, or for a wire's constant.
KEEL_API cursor_path path_in(const graph_ptr& graph, kept_value& item);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/document/document_view.ipp>
#endif
