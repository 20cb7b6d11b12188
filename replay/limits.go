package replay

// Limits, the same for writing and reading. docs/limits.md lists them.
const (
	maxSeats    = 256
	maxTickRate = 1000
	maxTick     = 1 << 48

	maxText        = 1 << 20 // bytes in Version, Mode and Meta together
	maxMetaEntries = 1 << 10

	maxHeaderSize = 4 << 20   // two schemas and the text
	maxStateSize  = 256 << 20 // one encoded state
	maxTurnsSize  = 32 << 20  // one block of turns: above fullBlock and the largest turn together
	maxSmallSize  = 64 << 10  // any other block
	maxBlockTicks = 2 * maxTickRate

	maxReportPeers  = 1 << 12   // on one side
	maxPlatformText = 256       // bytes in each field of a Platform
	maxReportTurns  = 1 << 20   // turns times seats
	maxReportInputs = 256 << 20 // bytes of input in all turns
)
