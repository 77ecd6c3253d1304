#pragma once

#include "command.hpp"
#include "file_set.hpp"
#include "key_rewriter.hpp"

#include <keel/core/text.hpp>
#include <keel/pack/key.hpp>
#include <keel/pack/letter_case.hpp>
#include <keel/pack/redirects.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <system_error>

// Works out which keys `keel mv` renames, and refuses a rename that would lose or confuse a file.

namespace tool {

inline keel::error cannot_move(std::string_view key, keel::detail::text_parts reason) {
    return keel::detail::make_error(
        keel::errc::bad_path, {"cannot move \"", key, "\": ", keel::detail::concatenate(reason)});
}

/// `from` is the key of a file or a folder. If `to` is a folder that is there, or ends in a slash,
/// that is moved into it.
inline keel::result<key_map> list_renames(const file_set& files, const std::filesystem::path& root,
                                          std::string_view from, std::string_view to) {
    const keel::result<std::string> old_key = keel::normal_key(from);
    if (!old_key) {
        return old_key.error();
    }
    const bool is_into =
        to.ends_with('/') || (is_folder(root / path_of(std::string{to})) &&
                              keel::detail::folded_key(to) != keel::detail::folded_key(*old_key));
    const std::string name = old_key->substr(old_key->rfind('/') + 1);
    const keel::result<std::string> new_key =
        keel::normal_key(keel::detail::concatenate({to, is_into ? "/" : "", is_into ? name : ""}));
    if (!new_key) {
        return new_key.error();
    }
    if (*new_key == *old_key || new_key->starts_with(*old_key + "/")) {
        return cannot_move(*old_key, {"\"", *new_key, "\" is the same place, or lies inside it"});
    }
    key_map renames;
    for (const std::string& key : files.keys) {
        if (key == *old_key || key.starts_with(*old_key + "/")) {
            renames[key] = *new_key + key.substr(old_key->size());
        }
    }
    if (renames.empty()) {
        const std::string present = files.sources.resolve(*old_key);
        return present != *old_key
                   ? cannot_move(*old_key, {"it has been renamed to \"", present, "\""})
                   : cannot_move(*old_key, {"the folder has no such file"});
    }
    return renames;
}

/// Fails if a new key is taken: by a file, by one that differs only in case, or by a redirect.
inline keel::result<void> check_new_keys(const file_set& files, const std::filesystem::path& root,
                                         const key_map& renames) {
    std::map<std::string, std::string_view> by_folded_key;
    for (const std::string& key : files.keys) {
        by_folded_key[keel::detail::folded_key(key)] = key;
    }
    for (const auto& [from, to] : renames) {
        if (from == keel::redirects_key || to == keel::redirects_key) {
            return cannot_move(from, {keel::redirects_key, " is the list of renamed keys"});
        }
        if (const keel::result<std::string> valid = keel::normal_key(to); !valid) {
            return valid.error();
        }
        const auto same = by_folded_key.find(keel::detail::folded_key(to));
        std::error_code ignored;
        if (same != by_folded_key.end() ? same->second != from
                                        : std::filesystem::exists(std::filesystem::symlink_status(
                                              root / path_of(to), ignored))) {
            return cannot_move(from, {"\"", same != by_folded_key.end() ? same->second : to,
                                      "\" is there already"});
        }
        if (const std::string present = files.sources.resolve(to);
            present != to && present != from) {
            return cannot_move(from, {"old saves take \"", to, "\" for \"", present,
                                      "\"; choose another name, or remove its line from ",
                                      keel::redirects_key});
        }
    }
    return {};
}

/// Fails if a symbolic link leads to one of the files, or lies on the way to an old or a new place.
inline keel::result<void> check_symbolic_links(const file_set& files,
                                               const std::filesystem::path& root,
                                               const key_map& renames) {
    for (const std::string& key : files.keys) {
        std::string real_key;
        static_cast<void>(
            files.folder()->read_with(key, {.size_limit = 0, .link_target = &real_key}));
        if (!real_key.empty() && (renames.contains(key) || renames.contains(real_key))) {
            return cannot_move(
                renames.contains(key) ? key : real_key,
                {"\"", key, "\" leads through a symbolic link to \"", real_key, "\""});
        }
    }
    for (const auto& [from, to] : renames) {
        std::error_code ignored;
        for (std::filesystem::path folder = path_of(to).parent_path(); !folder.empty();
             folder = folder.parent_path()) {
            if (std::filesystem::is_symlink(root / folder, ignored)) {
                return cannot_move(from, {"\"", to, "\" leads through a symbolic link"});
            }
        }
    }
    return {};
}

} // namespace tool
