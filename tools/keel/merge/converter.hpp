#pragma once

#include "workspace.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace tool::merging {

/// Gives a value another type of the same kind, as a load does for a changed class. Fields,
/// alternatives and enumerators go by their names, and a number must fit.
class converter {
public:
    explicit converter(workspace& work) noexcept : work_(work) {}

    /// The result is left out if the type cannot hold the value. `dropped` receives the bytes of
    /// the struct fields that the type lacks.
    value convert(const value& from, const saved_type* to, std::string& dropped);

    /// The same, but a field that the type lacks is a failure too.
    value convert_whole(const value& from, const saved_type* to);

    /// Gives the versions of a value one type, as far as that loses nothing. A field that a branch
    /// has removed from a struct counts as lost only if the other has changed it.
    three<value> bring_together(three<value> versions);

private:
    bool write(binary_writer& out, const saved_type& from, std::string_view bytes,
               const saved_type& to);
    bool write_struct(binary_writer& out, const saved_type& from, std::string_view bytes,
                      const saved_type& to);
    bool write_variant(binary_writer& out, const saved_type& from, std::string_view bytes,
                       const saved_type& to);
    bool write_parts(binary_writer& out, const saved_type& from, std::string_view bytes,
                     const saved_type& to);
    bool write_array(binary_writer& out, std::string_view mark, const saved_type& to);

    /// A converted shared array. Its mark is empty if the conversion has failed.
    struct converted_array {
        std::string mark;
        std::string dropped;
    };

    workspace& work_;
    std::string dropped_;
    std::map<std::pair<const array_contents*, const saved_type*>, converted_array> arrays_;
};

} // namespace tool::merging
