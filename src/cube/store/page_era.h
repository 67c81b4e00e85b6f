/* How long a checksum's verdict on mapped bytes holds. When memory is short the kernel drops pages, and later
 * reads them again from a disk that may have decayed. An era ends at any sign of that. */
#pragma once

/* Never 0. */
unsigned page_era(void);

/* Starts a new era if, since the last call, this process has lost mapped pages or read any from a disk. Pages
 * that it gains hide those that it loses, so call it after a spell of work as well as before. */
void page_era_review(void);
