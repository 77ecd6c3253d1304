#pragma once

#include "command.hpp"
#include "console.hpp"
#include "escaping.hpp"
#include "input.hpp"
#include "labels.hpp"
#include "link_map.hpp"

#include <keel/core/text.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/kept.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace tool {

/// `keel graph` prints a file's objects and the links between them in Graphviz's language.
class graph_command final : public command {
public:
    CLI::App& declare(CLI::App& program) override {
        CLI::App& arguments = *program.add_subcommand(
            "graph", "Print a file's owners, weak links and wires for Graphviz");
        arguments.add_option("FILE", file_, "A binary or text file")->required()->type_name("");
        arguments.footer("To draw it: keel graph level.keel | dot -Tsvg -o level.svg");
        return arguments;
    }

    [[nodiscard]] status run(const keel::limits& limits) const override {
        return report(read_document(path_of(file_), limits).transform(draw).and_then(print));
    }

private:
    static constexpr std::string_view opening = R"(digraph keel {
  graph [rankdir=LR, nodesep=0.35, ranksep=0.4, pad=0.2, fontname=Helvetica, fontsize=10]
  graph [label=<<br/>solid: owns &#160; &#160; <font color="#1f6fb5">dashed: weak link</font>
    &#160; &#160; <font color="#c8500a"><b>bold: wire</b></font>>]
  node [shape=box, style="rounded,filled", fillcolor="#f2f2f2", fontname=Helvetica, fontsize=11]
  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7, weight=4]
)";

    // The three kinds of link differ in line style as well as in colour. Owners have the most
    // weight in the layout. The others need some too, or dot puts their labels on top of each
    // other.
    static constexpr std::string_view weak_style =
        R"(, style=dashed, arrowhead=vee, color="#1f6fb5", fontcolor="#1f6fb5", weight=1)";
    static constexpr std::string_view wire_style =
        R"(, penwidth=2, color="#c8500a", fontcolor="#c8500a", weight=1)";

    static std::string draw(const keel::document& contents) {
        using keel::detail::concatenate;
        const link_map map{contents};
        std::string text{opening};
        for (std::size_t index = 0; index < map.nodes.size(); ++index) {
            if (map.nodes[index].is_drawn) {
                text += concatenate({"  n", index, " [", attributes(map.nodes[index]), "]\n"});
            }
        }
        for (const link_map::link& each : map.links) {
            if (map.nodes[each.to].is_drawn) {
                text += concatenate(
                    {"  n", each.from, " -> n", each.to, " [", attributes(each), "]\n"});
            }
        }
        return text + other_files(map) + "}\n";
    }

    /// A node for each object of another file that a link or a wire leads to, and those arrows.
    static std::string other_files(const link_map& map) {
        using keel::detail::concatenate;
        std::string text;
        std::map<std::string, std::size_t> numbers;
        for (std::size_t index = 0; index < map.references.size(); ++index) {
            const reference& each = map.references[index];
            if (!each.names_object()) {
                continue;
            }
            const auto [target, is_new] = numbers.emplace(each.target(), numbers.size());
            if (is_new) {
                text += concatenate({"  f", target->second, " [",
                                     label(short_name(each.key()), short_name(each.id())),
                                     ", shape=note, style=dashed]\n"});
            }
            const auto [from, wire] = map.reference_sources[index];
            const link_map::kind what =
                wire != nullptr ? link_map::kind::wire : link_map::kind::weak;
            text +=
                concatenate({"  n", from, " -> f", target->second, " [",
                             attributes(link_map::link{what, from, 0, each.path, wire}), "]\n"});
        }
        return text;
    }

    static std::string label(std::string_view first_line, std::string_view second_line = {}) {
        return keel::detail::concatenate({"label=\"", escaped_for_graphviz(first_line),
                                          second_line.empty() ? "" : "\\n",
                                          escaped_for_graphviz(second_line), "\""});
    }

    static std::string attributes(const link_map::node& node) {
        if (node.object != nullptr) {
            return label(short_name(kind_of(*node.object)), name_of(*node.object)) +
                   (is_instance(*node.object) ? ", peripheries=2" : "");
        }
        if (node.array.type != nullptr) {
            return label("shared array", keel::detail::concatenate({"of ", node.array.size()})) +
                   ", shape=box3d, style=solid";
        }
        return label("root") + R"(, shape=oval, fillcolor="#333333", fontcolor=white)";
    }

    static std::string attributes(const link_map::link& link) {
        if (link.what != link_map::kind::wire) {
            return label(link.path).append(link.what == link_map::kind::weak ? weak_style : "");
        }
        const bool is_once = (link.wire->flags & keel::detail::wire_is_once) != 0;
        const bool is_blocked = (link.wire->flags & keel::detail::wire_is_blocked) != 0;
        const std::string cause =
            keel::detail::concatenate({"on ", short_name(link.wire->signal_name),
                                       is_once ? ", once" : "", is_blocked ? ", blocked" : ""});
        return label(cause, call_of(*link.wire))
            .append(wire_style)
            .append(is_blocked ? ", style=dotted" : "");
    }

    std::string file_;
};

} // namespace tool
