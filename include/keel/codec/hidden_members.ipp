#pragma once

#include <keel/codec/hidden_members.hpp>

#include <keel/core/text.hpp>

namespace keel::inline KEEL_ABI::detail {

std::string omission_message(std::string_view name, std::string_view member) {
    return concatenate({"the description of ", name, " leaves out ",
                        member.empty() ? "a data member" : member,
                        "; list it (with .transient() if it is not to be saved), or add "
                        "keel::rest_transient"});
}

void refuse_omission(codec_output& out, std::string_view name, const omission& found) {
    out.fail(errc::wrong_type, {omission_message(name, found.member.letters)});
}

} // namespace keel::inline KEEL_ABI::detail
