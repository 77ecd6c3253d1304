#pragma once

#include "workspace.hpp"

#include <keel/codec/byte_buffer.hpp>
#include <keel/format/schema_writer.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace tool::merging {

/// Writes a version as a binary file with ids. A load gives the same graph, although a save of that
/// may number things in another order. Each object must be owned, and each handle lead to one.
class version_writer final : private detail::value_visitor {
public:
    version_writer(workspace& work, const version& source) : work_(work), source_(source) {}

    /// Call it once.
    keel::byte_buffer write();

    /// Marks the wide strings in the types that a reader of the file has found.
    void mark_wide_strings(detail::schema& types, saved_type& root);

private:
    void write_records();
    void write_wires(binary_writer& listed);
    void write_value(const value& whole);

    /// Copies the bytes before `part`, and passes over it.
    void catch_up(std::string_view part);

    bool meet_handle(const saved_type& type, std::string_view number) override;
    bool meet_array(const saved_type& type, std::string_view mark) override;

    workspace& work_;
    const version& source_;
    binary_writer out_;
    detail::schema_writer types_;
    /// The first byte of the value being written that has not been copied.
    const char* next_ = nullptr;

    /// The file's number for each of the workspace's.
    std::vector<object_id> numbers_;
    std::vector<bool> is_owned_;
    /// The owned objects whose records are still to be written.
    std::vector<object_id> pending_;
    array_users users_;
    /// The marks of the arrays that are shared, by the workspace's number and their users' group.
    std::map<std::pair<std::size_t, std::optional<std::size_t>>, std::size_t> marks_;
    std::size_t array_count_ = 0;
    /// The classes of the objects, and their indices in the file.
    std::map<const layout*, std::size_t> classes_;
};

} // namespace tool::merging
