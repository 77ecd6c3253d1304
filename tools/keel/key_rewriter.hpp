#pragma once

#include "file_set.hpp"
#include "input.hpp"
#include "link_map.hpp"
#include "override_keys.hpp"
#include "references.hpp"

#include <keel/core/span_of.hpp>
#include <keel/document/access.hpp>
#include <keel/format/instances.hpp>
#include <keel/json/string_printing.hpp>
#include <keel/json/text_parser.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace tool {

/// For each old key, its new one.
using key_map = std::map<std::string, std::string, std::less<>>;

/// Replaces renamed keys wherever one file names another. A string that only happens to equal such
/// a key stays as it is.
class key_rewriter {
public:
    /// What has become of one file.
    struct outcome {
        /// Its new contents, unless it names none of the keys.
        std::optional<keel::byte_buffer> bytes;
        /// It may still name one, in a place whose type the file does not give.
        bool is_unsure = false;
    };

    /// It refers to its arguments. `files` has the prefabs, and knows the earlier renames.
    key_rewriter(const key_map& renames, const file_set& files)
        : renames_(renames), sources_(files.sources), limits_(files.limits()), overrides_(files) {}

    [[nodiscard]] keel::result<outcome> rewrite(const file_set::candidate& file) {
        return file.kind == form::binary ? rewrite_binary(file.bytes) : rewrite_text(file.bytes);
    }

private:
    using tape = keel::detail::json_tape;

    /// The string with the new key, if it has an old one.
    [[nodiscard]] std::optional<std::string> renamed(reference_kind kind,
                                                     std::string_view text) const {
        const std::string_view key = key_in(kind, text);
        const auto found = key.empty() ? renames_.end() : renames_.find(sources_.resolve(key));
        if (found == renames_.end() || found->second == key) {
            return std::nullopt;
        }
        return std::string{text}.replace(static_cast<std::size_t>(key.data() - text.data()),
                                         key.size(), found->second);
    }

    /// The name of an override with the new keys, if it has an old one of an asset.
    std::optional<std::string> renamed_override(std::string_view prefab, std::string_view name,
                                                bool& is_unsure) {
        return overrides_.visit(prefab, name, [&](std::string& key, bool is_sure) {
            const std::optional<std::string> now = renamed(reference_kind::asset, key);
            is_unsure = is_unsure || (now && !is_sure);
            key = now && is_sure ? *now : key;
        });
    }

    /// Renames the keys in the names of overrides. Returns whether there were any.
    bool rename_overrides(const keel::document& contents, bool& is_unsure) {
        // Instances of two prefabs may share a name, and disagree about it.
        std::map<const std::string*, std::optional<std::string>> names;
        override_keys::for_each_name(
            contents, [&](std::string_view prefab, const std::string& name) {
                const std::optional<std::string> now = renamed_override(prefab, name, is_unsure);
                if (const auto entry = names.emplace(&name, now).first; entry->second != now) {
                    entry->second.reset();
                    is_unsure = true;
                }
            });
        bool has_changed = false;
        for (const auto& [name, now] : names) {
            if (now) {
                const_cast<std::string&>(*name) = *now;
                has_changed = true;
            }
        }
        return has_changed;
    }

    /// Returns whether there was anything to change.
    bool rename_in(const keel::document& contents) const { // NOLINT(modernize-use-nodiscard)
        bool has_changed = false;
        const link_map map{contents};
        for (const reference& each : map.references) {
            if (std::optional<std::string> text = renamed(each.kind, *each.text)) {
                *each.text = std::move(*text);
                has_changed = true;
            }
        }
        return has_changed;
    }

    [[nodiscard]] keel::result<outcome> rewrite_binary(const keel::byte_buffer& bytes) {
        // Unlike `document::from_bytes`, this gives a schema of its own, whose names may change.
        const keel::document contents = keel::detail::document_access::make_empty();
        const keel::result<void> loaded =
            keel::detail::document_access::graph_of(contents).load(bytes, {.limits = limits_});
        bool is_unsure = false;
        // These come first, because they need the keys that their prefabs still have.
        const bool has_new_names = loaded && rename_overrides(contents, is_unsure);
        if (!loaded || !(rename_in(contents) || has_new_names)) {
            return loaded.transform([&] { return outcome{{}, is_unsure}; });
        }
        return contents.to_bytes({.limits = limits_}).transform([&](keel::byte_buffer changed) {
            return outcome{std::move(changed), is_unsure};
        });
    }

    /// A link's address has one. The type that a schema gives its field does not.
    static bool has_colon(const tape& parsed, tape::node value) {
        return parsed.is(value, tape::kind::string) &&
               parsed.string(value).find(':') != std::string_view::npos;
    }

    /// The strings that a text's own words show to name a file, whatever its schema.
    static void find_marked(const tape& parsed, std::map<tape::node, reference_kind>& found) {
        for (tape::node object = 0; object < parsed.size(); ++object) {
            if (!parsed.is(object, tape::kind::object)) {
                continue;
            }
            const bool is_instance = parsed.find(object, keel::detail::prefab_field) != tape::none;
            const bool is_wire = parsed.find(object, "signal") != tape::none;
            parsed.for_each_item(object, [&](tape::node key) {
                const std::string_view name = parsed.string(key);
                if (name == keel::detail::prefab_field || name == "$asset") {
                    found[key + 1] = reference_kind::asset;
                } else if (name == keel::detail::link_field && has_colon(parsed, key + 1)) {
                    found[key + 1] = reference_kind::link;
                } else if (name == "slot" && is_wire) {
                    found[key + 1] = reference_kind::wire;
                } else if (is_instance) {
                    found[key] = reference_kind::unwire;
                }
                return true;
            });
        }
    }

    /// It replaces single strings, so comments and layout stay.
    [[nodiscard]] keel::result<outcome> rewrite_text(const keel::byte_buffer& bytes) {
        namespace detail = keel::detail;
        const std::string_view text = as_text(bytes);
        const keel::result<tape> parsed = detail::text_parser::parse(text, limits_);
        if (!parsed) {
            return has_version(text) ? keel::result<outcome>{parsed.error()} : outcome{};
        }
        const keel::catalog no_classes;
        const keel::load_options keeping{.unknown = keel::unknown::keep, .limits = limits_};
        detail::text_parser parser{no_classes, *parsed, keeping};
        detail::json_nodes assets;
        parser.list_assets(assets);
        const bool has_types = parser.convert(nullptr).has_value();
        if (!has_types && parsed->find(0, "root") == tape::none) {
            return outcome{};
        }
        std::map<tape::node, reference_kind> strings;
        find_marked(*parsed, strings);
        for (const tape::node each : assets) {
            strings[each] = reference_kind::asset;
        }

        outcome made;
        made.bytes = replace_strings(*parsed, find_new_texts(*parsed, strings, made.is_unsure));
        if (!has_types) {
            for (tape::node each = 0; each < parsed->size() && !made.is_unsure; ++each) {
                made.is_unsure = parsed->is(each, tape::kind::string) && !strings.contains(each) &&
                                 renamed(reference_kind::asset, parsed->string(each));
            }
            return made;
        }
        const keel::result<keel::document> check =
            document_of(form::text, made.bytes ? *made.bytes : bytes, limits_);
        if (!check && made.bytes) {
            return check.error();
        }
        made.is_unsure = made.is_unsure || (check && rename_in(*check));
        return made;
    }

    /// What each string that has an old key is to become.
    std::map<tape::node, std::string>
    find_new_texts(const tape& parsed, const std::map<tape::node, reference_kind>& strings,
                   bool& is_unsure) {
        std::map<tape::node, std::string> texts;
        const auto add = [&](tape::node string, std::optional<std::string> text) {
            if (text) {
                texts[string] = std::move(*text);
            }
        };
        for (const auto& [node, kind] : strings) {
            if (parsed.is(node, tape::kind::string)) {
                add(node, renamed(kind, parsed.string(node)));
            }
        }
        for (const tape::node object : parsed.values_in(parsed.find(0, "objects"))) {
            const std::string_view prefab = parsed.find_string(object, keel::detail::prefab_field);
            if (!prefab.empty()) {
                parsed.for_each_item(object, [&](tape::node key) {
                    add(key, renamed_override(prefab, parsed.string(key), is_unsure));
                    return true;
                });
            }
        }
        return texts;
    }

    static std::optional<keel::byte_buffer>
    replace_strings(const tape& parsed, const std::map<tape::node, std::string>& texts) {
        keel::detail::text_buffer out;
        std::size_t copied = 0;
        for (const auto& [node, text] : texts) {
            out += parsed.text().substr(copied, parsed.offset(node) - copied);
            copied = parsed.offset(node);
            copied += keel::detail::append_quoted(out, text) ? parsed.spelling(node).size() : 0;
        }
        if (copied == 0) {
            return std::nullopt;
        }
        out += parsed.text().substr(copied);
        return keel::byte_buffer{std::as_bytes(keel::detail::span_of(out.view()))};
    }

    const key_map& renames_;
    const keel::mounts& sources_;
    const keel::limits& limits_;
    override_keys overrides_;
};

} // namespace tool
