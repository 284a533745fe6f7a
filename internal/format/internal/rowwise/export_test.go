package rowwise

func (s *Spill) SetTile(values int) { s.tile = values }
