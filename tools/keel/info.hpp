#pragma once

#include "command.hpp"
#include "console.hpp"
#include "escaping.hpp"
#include "input.hpp"
#include "sizes.hpp"

#include <keel/core/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace tool {

/// `keel info` prints a table of what takes up the bytes of a file or a pack.
class info_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments = *program.add_subcommand(
            "info", "Count a file's objects by class, or a pack's entries by kind");
        arguments.add_option("FILE", file_, "A binary or text file, or a pack")
            ->required()
            ->type_name("");
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        const std::filesystem::path path = path_of(file_);
        if (peek(path).is_pack()) {
            return report(open_pack(path, limits).and_then([&](const keel::pack& source) {
                const breakdown sizes = measure_pack(source, std::filesystem::file_size(path));
                return print(tabulate(sizes, "entries", "kind"));
            }));
        }
        return report(read_input(path, limits)
                          .and_then([&](const input& file) { return measure(file, limits); })
                          .and_then([](const breakdown& sizes) {
                              return print(tabulate(sizes, "objects", "class"));
                          }));
    }

private:
    /// One line of the table.
    struct row {
        std::string name;
        usage size;
    };

    static std::vector<row> largest_first(const breakdown& sizes) {
        std::vector<row> rows;
        rows.reserve(sizes.classes.size() + sizes.parts.size());
        for (const auto& [name, size] : sizes.classes) {
            rows.push_back({escaped(name), size});
        }
        for (const auto& [name, size] : sizes.parts) {
            if (size.bytes != 0) {
                rows.push_back({keel::detail::concatenate({"(", name, ")"}), size});
            }
        }
        std::sort(rows.begin(), rows.end(), [](const row& left, const row& right) {
            return std::tie(right.size.bytes, left.name) < std::tie(left.size.bytes, right.name);
        });
        return rows;
    }

    /// The name comes last, so that no name can disturb the columns.
    static std::string line(std::string_view objects, std::string_view bytes,
                            std::string_view percent, std::string_view name) {
        return keel::detail::concatenate({column(objects, 8), " ", column(bytes, 12), " ",
                                          column(percent, 6), "  ", name, "\n"});
    }

    static std::string tabulate(const breakdown& sizes, std::string_view counted,
                                std::string_view grouping) {
        std::vector<row> rows = largest_first(sizes);
        usage total;
        for (const row& each : rows) {
            total.objects += each.size.objects;
            total.bytes += each.size.bytes;
        }
        rows.push_back({"(total)", total});

        using keel::detail::concatenate;
        std::string table = line(counted, "bytes", "share", grouping);
        for (const auto& [name, size] : rows) {
            const std::int64_t percent = ((size.bytes * 100) + (total.bytes / 2)) / total.bytes;
            table += line(size.objects == 0 ? "-" : concatenate({size.objects}),
                          concatenate({size.bytes}), concatenate({percent, "%"}), name);
        }
        return table;
    }

    std::string file_;
};

} // namespace tool
