#include "media/light.h"

/* The peak that most HDR10 video is mastered for. */
enum { USUAL_PQ_NITS = 1000 };

tfcap_status light_check(light self) {
  if (self.transfer > TFCAP_TRANSFER_HLG || self.primaries > TFCAP_PRIMARIES_ADOBE_RGB)
    return FAIL(TFCAP_ERROR_INVALID, "the transfer function or the primaries are unknown");
  if (!(self.peak >= 0 && self.peak <= PQ_PEAK_NITS))
    return FAIL(TFCAP_ERROR_INVALID, "a peak is from 0 to %d nits", PQ_PEAK_NITS);
  return TFCAP_OK;
}

static bool is_sdr_curve(tfcap_transfer transfer) { return transfer < TFCAP_TRANSFER_LINEAR; }
static bool is_narrow(tfcap_primaries primaries) { return primaries < TFCAP_PRIMARIES_BT2020; }

double transfer_peak(tfcap_transfer transfer) {
  if (is_sdr_curve(transfer)) return SDR_WHITE_NITS;
  return transfer == TFCAP_TRANSFER_HLG ? HLG_PEAK_NITS : PQ_PEAK_NITS;
}

light light_complete(light self, bool is_yuv) {
  if (!self.transfer) self.transfer = is_yuv ? TFCAP_TRANSFER_BT709 : TFCAP_TRANSFER_SRGB;
  if (!self.primaries) self.primaries = TFCAP_PRIMARIES_BT709;
  /* Only PQ and linear light carry a peak of their own. The others are relative to the display. */
  if (self.transfer != TFCAP_TRANSFER_PQ && self.transfer != TFCAP_TRANSFER_LINEAR)
    self.peak = transfer_peak(self.transfer);
  else if (self.peak == 0)
    self.peak = self.transfer == TFCAP_TRANSFER_PQ ? USUAL_PQ_NITS : SDR_WHITE_NITS;
  return self;
}

bool light_matches(light a, light b) {
  return (a.transfer == b.transfer || (is_sdr_curve(a.transfer) && is_sdr_curve(b.transfer))) &&
         (a.primaries == b.primaries || (is_narrow(a.primaries) && is_narrow(b.primaries)));
}

void light_include(light *self, light other) {
  if (self->transfer == other.transfer) self->peak = MAX(self->peak, other.peak);
}
