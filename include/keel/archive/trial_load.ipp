#pragma once

#include <keel/archive/trial_load.hpp>

#include <keel/archive/bytes.hpp>
#include <keel/archive/file_saver.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/error.hpp>
#include <keel/core/span_of.hpp>

#include <cstddef>
#include <string>

namespace keel::inline KEEL_ABI::detail {

root_target temporary_root::target(const root_target::inspection& inspect) noexcept {
    const auto read = [](codec_input& in, void* place, const plan* how) {
        temporary_root& self = *static_cast<temporary_root*>(place);
        decoder::of(in).assets = self.assets;
        return self.value.read(self.type, in, how);
    };
    const auto discard = [](void* place) { static_cast<temporary_root*>(place)->value = {}; };
    return {.type = &type, .place = this, .read = read, .discard = discard, .inspect = &inspect};
}

result<void> try_loading(const catalog& types, const root_source& root,
                         const save_options& options) {
    if (!options.trial_load || root.type == nullptr || root.type->actions->make == nullptr) {
        return {};
    }
    // Baked instances and passed assets need no cache.
    const save_options saving{
        .ids = ids::none, .limits = options.limits, .prefabs = prefabs::baked};
    const file_saver from{types, saving, root};
    encoder& out = from->begin({});
    out.passes_assets = true;
    const result<std::size_t> tables_start = from->write(out, root);
    if (!tables_start || !out.may_be_refused || out.needs_context ||
        !from->seal(out, *tables_start, {})) {
        return {};
    }
    for (const any_object* const each : out.objects()) {
        const class_info* const info = types.find(type_of(*each));
        if (info != nullptr && keel_codec(*info).missing_service != nullptr) {
            return {};
        }
    }
    temporary_root loaded{*root.type, out.assets()};
    const auto ignore = [](bool) {};
    const root_target::inspection inspect{ignore};
    const result<void> status =
        load_bytes(types, span_of(out.buffer()),
                   {.unknown = unknown::keep, .limits = options.limits}, loaded.target(inspect));
    if (status) {
        return {};
    }
    error refusal =
        make_error(status.error().code(),
                   {"a load would refuse the file: ", status.error().reason(),
                    "; if only the living objects cause that, pass {.trial_load = false}"});
    refusal.set_path(std::string{status.error().path()});
    return refusal;
}

} // namespace keel::inline KEEL_ABI::detail
