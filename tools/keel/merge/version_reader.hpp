#pragma once

#include "workspace.hpp"

#include <keel/archive/wire_section.hpp>
#include <keel/codec/limits.hpp>
#include <keel/core/result.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/sections.hpp>

#include <cstddef>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace tool::merging {

/// The reason of the error for a file without ids.
inline constexpr std::string_view no_ids =
    "its objects have no ids, so a merge cannot tell them apart; save it with "
    "ids, or as text, before the branches part";

/// Reads one message into a workspace. It makes no objects, so it takes much less time than a load.
/// The message must outlive the reader, and the version does not refer to it.
class version_reader final : private detail::value_visitor {
public:
    version_reader(workspace& work, const detail::frame& message, const keel::limits& limits);

    /// The first step. The `type_table` must then adopt the `schema`.
    keel::result<void> read_types();

    detail::schema_ptr schema = detail::make_counted<detail::schema>();
    saved_type root_type;

    /// The second step. The version may have fewer numbers than the workspace comes to have. If an
    /// object has no id, the error is `errc::unknown_name`.
    keel::result<version> read_values();

private:
    bool read_objects(version& made);
    bool read_ids(version& made);
    bool read_records(version& made);
    bool read_wires(version& made);
    bool read_ports(version& made);

    /// Reads what `pass` takes from the body, with the workspace's numbers, and keeps it.
    template <class Pass>
    bool copy(std::string_view& kept, Pass pass);

    bool read_value(saved_type& type, value& made);

    /// Copies the bytes before `part`, and passes over it.
    void catch_up(std::string_view part);

    /// Adds a mention of one of the message's arrays to `pointers_`, if that has one element.
    void note_pointer(std::size_t number);

    bool meet_handle(const saved_type& type, std::string_view number) override;
    bool meet_array(const saved_type& type, std::string_view mention) override;

    workspace& work_;
    detail::frame message_;
    std::size_t nesting_limit_;
    detail::binary_reader in_;
    detail::section_table sections_;
    detail::value_walker walker_;
    /// What is left of the body.
    std::string_view body_;

    /// By the message's numbers, from 1.
    struct listed_object {
        const layout* type = nullptr;
        object_id number = 0;
        bool is_owned = false;
    };

    std::vector<listed_object> objects_{1};
    /// The message's shared arrays, by their numbers, each with its first user.
    std::vector<std::pair<value, array_user>> arrays_;
    array_users users_;
    /// The mentions for `version::pointers` in the value that is being copied.
    std::vector<std::size_t> pointers_;
    std::set<std::size_t> inner_pointers_;

    /// The value that is being copied, and the first byte that is not in it yet.
    binary_writer out_;
    const char* next_ = nullptr;
    std::vector<mention> mentions_;
    bool has_array_ = false;
};

} // namespace tool::merging
