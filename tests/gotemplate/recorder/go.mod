module recorder
