//! Fitting the sections of a Markdown report into a given size.

pub struct Section {
    pub title: &'static str,
    /// Each is shown whole or not at all, so that no cut can leave any markup open.
    pub items: Vec<String>,
    /// Where the reader finds the items that are left out.
    pub see_also: &'static str,
}

impl Section {
    fn heading(&self) -> String {
        format!("\n### {}\n\n", self.title)
    }

    fn notice(&self, left_out: usize) -> String {
        let all = self.items.len();
        format!("\n{left_out} of these {all} are left out to fit GitHub's size limit; {}.\n", self.see_also)
    }

    pub fn size(&self) -> usize {
        self.heading().len() + self.items.iter().map(String::len).sum::<usize>()
    }

    fn within(&self, room: usize) -> String {
        let mut out = self.heading();
        if self.size() <= room {
            return out + &self.items.concat();
        }
        let room = room.saturating_sub(self.notice(self.items.len()).len());
        let mut left_out = 0;
        for item in &self.items {
            if out.len() + item.len() <= room {
                out.push_str(item);
            } else {
                left_out += 1;
            }
        }
        out + &self.notice(left_out)
    }
}

/// The sections share `room` bytes equally, and what a short one does not need goes to the longer ones.
pub fn fit(sections: &[Section], mut room: usize) -> String {
    let mut shortest_first: Vec<(usize, &Section)> = sections.iter().enumerate().collect();
    shortest_first.sort_by_cached_key(|(_, section)| section.size());
    let mut texts = vec![String::new(); sections.len()];
    for (done, (index, section)) in shortest_first.into_iter().enumerate() {
        texts[index] = section.within(room / (sections.len() - done));
        room = room.saturating_sub(texts[index].len());
    }
    texts.concat()
}
